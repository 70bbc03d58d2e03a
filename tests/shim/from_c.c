/* What windows.F90 has its odd ranks call, while the even ones call the same from Fortran. */
#include <mpi.h>

void collectives_from_c(int *value);

void collectives_from_c(int *value)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(value, 1, MPI_INTEGER, 0, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD);
}
