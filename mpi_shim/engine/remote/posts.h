/* The signals of MPI_Win_post that have come by message and have not been collected. Only posters
 * with such a signal take memory. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_POSTS_H
#define FARSIDE_ENGINE_REMOTE_POSTS_H

#include "mpi_shim/engine/memory/engine_window.h"

void fs_posts_add(struct fs_engine_window *window, int rank);
/* Takes `count` of that member's signals, if there are so many. */
bool fs_posts_collect(struct fs_engine_window *window, int rank, int count);
void fs_posts_drop_window(struct fs_engine_window *window);

#endif
