/* The back end's windows, which are listed from their creation until just before they are
 * destroyed. */
#ifndef FARSIDE_OBSERVE_LIVE_WINDOWS_H
#define FARSIDE_OBSERVE_LIVE_WINDOWS_H

#include "mpi_shim/window.h"

void fs_live_window_add(struct fs_window *window);
void fs_live_window_remove(struct fs_window *window);
void fs_live_windows_clear(void);
/* The row of the listed window that has this number, or FS_NO_WINDOW. */
int fs_live_window_row(int number);
/* Moves the listed windows' counts of the cache to their rows, as taking one off the list does. The
 * caller holds the figures' lock. */
void fs_live_windows_collect(void);

#endif
