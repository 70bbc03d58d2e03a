/* A hang before the ranks have met. */
#ifndef FARSIDE_HANG_START_UP_H
#define FARSIDE_HANG_START_UP_H

#include <mpi.h>
#include <stdbool.h>

/* Collective, and the first thing that the ranks do together. If some never come, it says what the
 * likely cause is. `in_mpi_init` means that the shim is starting. */
void fs_meet_at_start_up(MPI_Comm comm, bool in_mpi_init);

#endif
