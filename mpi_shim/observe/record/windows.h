/* Which row of the figures a window counts in. Windows share one if they have the same name, or
 * have none and are of one size and from one site. */
#ifndef FARSIDE_OBSERVE_WINDOWS_H
#define FARSIDE_OBSERVE_WINDOWS_H

#include <stdint.h>

/* The row of a window that the calling thread has just created, with `size` over all members. */
int fs_window_row_new(int64_t size);
/* The row of a window that was in `row`, and now has a name. The caller holds the figures' lock. */
int fs_window_row_named(int row, const char *name);
void fs_window_rows_free(void);

#endif
