/* The program's attributes on MPI_COMM_SELF and MPI_COMM_WORLD, whose delete callbacks are how it
 * tidies up in MPI_Finalize. MPI cannot list them, so they are noted as they are set. */
#ifndef FARSIDE_LIFECYCLE_FINALIZE_CALLBACKS_H
#define FARSIDE_LIFECYCLE_FINALIZE_CALLBACKS_H

#include <mpi.h>

/* The value of Farside's own attribute, in either library's copy. That one is left to MPI. */
#define FS_OWN_ATTRIBUTE ((void *)0xfa251de0fa251de0)

/* Deletes those on one of the two communicators as MPI_Finalize would: the latest first. */
void fs_run_finalize_callbacks(MPI_Comm comm);

#endif
