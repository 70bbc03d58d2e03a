/* Which row of the figures a window counts in. Windows share one if they have the same name, or
 * have none and are of one size and from one site. A site of barriers has such a row too. */
#ifndef FARSIDE_OBSERVE_WINDOWS_H
#define FARSIDE_OBSERVE_WINDOWS_H

#include <stdint.h>

/* The row of a window that the calling thread has just created, with `size` over all members. */
int fs_window_row_new(int64_t size);
/* The row of a window that was in `row`, and now has a name. The caller holds the figures' lock. */
int fs_window_row_named(int row, const char *name);
/* The row for the place from which the calling thread has entered a barrier or a collective. */
int fs_call_site_row(void);
void fs_window_rows_free(void);

#endif
