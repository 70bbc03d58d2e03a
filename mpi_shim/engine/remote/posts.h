/* The calls of MPI_Win_post that have not been matched yet, counted by the rank at the other end.
 * Only ranks with such a post take memory. `tree` is one of a window's two. Called under the stream
 * lock. */
#ifndef FARSIDE_ENGINE_REMOTE_POSTS_H
#define FARSIDE_ENGINE_REMOTE_POSTS_H

#include "mpi_shim/engine/memory/engine_window.h"

void fs_posts_add(void **tree, int rank);
int fs_posts_count(void *const *tree, int rank);
/* Takes `count` of that rank's posts, if there are so many. */
bool fs_posts_collect(void **tree, int rank, int count);
void fs_posts_drop_window(struct fs_engine_window *window);

#endif
