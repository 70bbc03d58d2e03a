/* Farside's own windows: shared memory on a node, and messages between nodes. */
#ifndef FARSIDE_ENGINE_ENGINE_H
#define FARSIDE_ENGINE_ENGINE_H

#include "mpi_shim/window.h"

/* Collective over the job, and before the start. Sets up the UCX wire, or returns why not. */
const char *fs_engine_try_ucx(void);
/* What that wire runs over, or null if it has not been set up. */
const char *fs_engine_transports(void);
/* Once it has: which transfers go by remote reads and writes, or why none do. */
void fs_engine_describe_rdma(char *text, size_t capacity);

/* Collective over the job. `progress` is an FS_PROGRESS_ mode. Fills in the runtime's back end and
 * its neighbours, and returns a phrase on how node-mates are reached. */
const char *fs_engine_start(struct fs_runtime *runtime, int progress);

#endif
