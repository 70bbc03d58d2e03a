/* Farside's own windows: shared memory on a node, and messages between nodes. */
#ifndef FARSIDE_ENGINE_ENGINE_H
#define FARSIDE_ENGINE_ENGINE_H

#include "mpi_shim/window.h"

/* Collective over the job. `progress` is an FS_PROGRESS_ mode. Fills in the runtime's back end and
 * its neighbours, and returns a phrase on how node-mates are reached. */
const char *fs_engine_start(struct fs_runtime *runtime, int progress);
/* A phrase on whether this rank's arena gets huge pages, once the engine has started. */
const char *fs_engine_huge_pages(void);

#endif
