/* Finding ranks: of one group in another, and the first for which something holds. */
#ifndef FARSIDE_RUNTIME_RANKS_H
#define FARSIDE_RUNTIME_RANKS_H

#include <mpi.h>
#include <stdbool.h>

/* A process that is not in `to` gets MPI_UNDEFINED. The second gives every member's rank, in memory
 * from malloc. */
int fs_group_rank_in(MPI_Group from, int rank, MPI_Group to);
int *fs_group_ranks_in(MPI_Group from, MPI_Group to);
/* The same for communicators. */
int fs_comm_rank_in(MPI_Comm from, int rank, MPI_Comm to);
int *fs_comm_ranks_in(MPI_Comm from, MPI_Comm to);

/* Collective, and blocking. INT_MAX if it holds nowhere. */
int fs_first_rank_where(MPI_Comm comm, bool holds);

#endif
