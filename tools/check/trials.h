/* The trials of `farside check`. All are collective, and report through verdict.h. */
#ifndef FARSIDE_TOOLS_CHECK_TRIALS_H
#define FARSIDE_TOOLS_CHECK_TRIALS_H

#include "mpi_shim/window.h"

/* Serves other ranks meanwhile, since there may be no thread to do it. */
static inline void trials_barrier(const struct fs_runtime *runtime)
{
    MPI_Request request;
    runtime->backend.flush(FS_ALL_PEERS);
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    runtime->await_request(&request, MPI_STATUS_IGNORE,
                           fs_waiting_in("MPI_Ibarrier", FS_WAIT_BARRIER, -1));
    runtime->backend.flush(FS_ALL_PEERS);
}

/* What libarmci asks of a back end. */
void try_backend(const struct fs_runtime *runtime);

/* Adds the adapters, and how the engine behaves between two ranks, to the summary. */
void note_figures(const struct fs_runtime *runtime);

/* Uses of the MPI library's windows that the native back end avoids, as libraries get them wrong.
 */
void try_library(void);

#endif
