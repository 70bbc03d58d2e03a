/* A transfer as MPI calls. Callers serialise their calls. */
#ifndef FARSIDE_NATIVE_ISSUE_H
#define FARSIDE_NATIVE_ISSUE_H

#include "mpi_shim/window.h"

/* For what ARMCI does: put, get, sum, and fetching atomics on one integer. Returns whether the
 * transfer is already locally complete. */
bool fs_native_issue(MPI_Win handle, const struct fs_transfer *transfer);

/* Whether it goes as accumulates, which MPI keeps in order behind those of the same kind. */
bool fs_native_is_atomic(const struct fs_transfer *transfer);

/* Returns whether that has completed the traffic at the target too. */
bool fs_native_flush_local(MPI_Win handle, int rank);

#endif
