/* The memory of MPI_Win_allocate_shared: one block that every member maps. */
#ifndef FARSIDE_API_SHARED_BLOCK_H
#define FARSIDE_API_SHARED_BLOCK_H

#include "mpi_shim/api/win.h"

enum fs_sharing { FS_SHARING_DONE, FS_SHARING_REFUSED, FS_SHARING_TOO_LARGE };

/* Collective, with the same result on every member. Fills in the window's block and its parts,
 * which are null unless it succeeds. `alignment` is a power of two, or 0. */
enum fs_sharing fs_shared_block_create(struct fs_win *w, MPI_Comm comm, int64_t size,
                                       int64_t alignment);
void fs_shared_block_free(struct fs_win *w);

#endif
