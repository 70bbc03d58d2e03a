/* Sharing a long transfer with a node-mate that has nothing to do.
 *
 * One core cannot use all of memory's bandwidth, and two have twice the cache. If both ends are in
 * arenas, the origin posts half as an errand, which any mate in a long wait may run. If none has
 * begun when its own half is done, it takes the errand back. A node has one errand at a time. */
#ifndef FARSIDE_ENGINE_ERRAND_H
#define FARSIDE_ENGINE_ERRAND_H

#include "mpi_shim/window.h"

/* Below this, handing over costs much of what it saves. */
enum { FS_ERRAND_LEAST = 128 << 10 };

/* From now on this rank's long waits run errands. */
void fs_errands_start(void);

/* As fs_direct_transfer, for a target that is at `there` in every mate if it is in an arena.
 * Returns false, having done nothing, if the transfer cannot be shared. */
bool fs_errand_share(const struct fs_transfer *transfer, char *there, int mate);

#endif
