/* Every rank adds to a counter on rank 0, with MPI's own one-sided calls. The program is built
 * without Farside, and runs with or without it:
 *
 *   mpicc mpi_rma.c -o mpi_rma
 *   mpiexec -n 2 farside run ./mpi_rma
 */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    long *counter;
    MPI_Win window;
    MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, MPI_COMM_WORLD, &counter,
                     &window);
    *counter = 0;
    MPI_Win_fence(0, window);
    const long share = rank + 1;
    MPI_Accumulate(&share, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, window);
    MPI_Win_fence(0, window);

    /* Farside's windows carry this key. */
    MPI_Info info;
    char value[16];
    int is_farside;
    MPI_Win_get_info(window, &info);
    MPI_Info_get(info, "farside", sizeof value - 1, value, &is_farside);
    MPI_Info_free(&info);
    if (rank == 0)
        printf("the total is %ld, on %s window\n", *counter, is_farside ? "Farside's" : "MPI's");

    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
