#include "mpi_shim/runtime/ranks.h"

#include "mpi_shim/runtime/report.h"

#include <limits.h>
#include <stdlib.h>

int fs_group_rank_in(MPI_Group from, int rank, MPI_Group to)
{
    int translated;
    PMPI_Group_translate_ranks(from, 1, &rank, to, &translated);
    return translated;
}

int *fs_group_ranks_in(MPI_Group from, MPI_Group to)
{
    int size;
    PMPI_Group_size(from, &size);
    int *own = fs_calloc(size, sizeof *own), *translated = fs_calloc(size, sizeof *translated);
    for (int rank = 0; rank < size; rank++)
        own[rank] = rank;
    PMPI_Group_translate_ranks(from, size, own, to, translated);
    free(own);
    return translated;
}

int fs_comm_rank_in(MPI_Comm from, int rank, MPI_Comm to)
{
    MPI_Group old, new;
    PMPI_Comm_group(from, &old);
    PMPI_Comm_group(to, &new);
    const int translated = fs_group_rank_in(old, rank, new);
    PMPI_Group_free(&old);
    PMPI_Group_free(&new);
    return translated;
}

int *fs_comm_ranks_in(MPI_Comm from, MPI_Comm to)
{
    MPI_Group old, new;
    PMPI_Comm_group(from, &old);
    PMPI_Comm_group(to, &new);
    int *translated = fs_group_ranks_in(old, new);
    PMPI_Group_free(&old);
    PMPI_Group_free(&new);
    return translated;
}

int fs_first_rank_where(MPI_Comm comm, bool holds)
{
    int first = INT_MAX;
    if (holds)
        PMPI_Comm_rank(comm, &first);
    PMPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
    return first;
}
