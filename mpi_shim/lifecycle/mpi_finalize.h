/* The end of MPI. Farside stops only after the program's last callback has returned, and after its
 * last session has ended. */
#ifndef FARSIDE_LIFECYCLE_MPI_FINALIZE_H
#define FARSIDE_LIFECYCLE_MPI_FINALIZE_H

#include "mpi_shim/runtime/abi.h"

/* To be called as soon as MPI runs. MPI calls back in reverse order, so the first comes last. */
void fs_watch_mpi_finalize(void);

/* Calls `action` in MPI_Finalize, while MPI still works; the latest comes first. */
void fs_at_mpi_finalize(void (*action)(void));

/* The library's MPI_Session_init. The shim has its own, with more to do. */
int fs_start_session(MPI_Info info, MPI_Errhandler handler, MPI_Session *session);

#endif
