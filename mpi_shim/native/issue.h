/* A transfer as MPI calls. Callers serialise their calls. */
#ifndef FARSIDE_NATIVE_ISSUE_H
#define FARSIDE_NATIVE_ISSUE_H

#include "mpi_shim/window.h"

/* For what ARMCI does: put, get, sum, and fetching atomics on one integer. Returns whether the
 * transfer is already locally complete. */
bool fs_native_issue(MPI_Win handle, const struct fs_transfer *transfer);

#endif
