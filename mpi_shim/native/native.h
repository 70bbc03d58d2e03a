/* The MPI library's own windows, kept open to all from creation to destruction. */
#ifndef FARSIDE_NATIVE_NATIVE_H
#define FARSIDE_NATIVE_NATIVE_H

#include "mpi_shim/window.h"

/* Collective over the job: whether a window can be made, and carries a put. */
bool fs_native_works(void);

/* `progress` is an FS_PROGRESS_ mode. Fills in the runtime's back end. */
void fs_native_start(struct fs_runtime *runtime, int progress);

#endif
