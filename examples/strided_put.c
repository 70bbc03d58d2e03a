/* Each rank writes a 2 x 3 patch into the next rank's matrix, with ARMCI.
 *
 *   mpicc strided_put.c $(pkg-config --cflags --libs farside-armci) -o strided_put
 *   mpiexec -n 2 ./strided_put
 */
#include <armci.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 4, COLUMNS = 6 };
typedef double matrix[ROWS][COLUMNS];

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    ARMCI_Init();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    /* Collective: every rank learns the address of every rank's matrix. */
    void **bases = malloc(ranks * sizeof *bases);
    if (!bases || ARMCI_Malloc(bases, sizeof(matrix)) != 0) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    const int next = (rank + 1) % ranks;
    matrix *mine = bases[rank], *theirs = bases[next];
    memset(mine, 0, sizeof *mine);
    ARMCI_Barrier();

    double patch[2][3];
    for (int i = 0; i < 6; i++)
        patch[i / 3][i % 3] = 10 * rank + i + 1;
    /* The first count is the bytes in a row, and strides are in bytes too. */
    int count[] = {sizeof patch[0], 2};
    int source_stride[] = {sizeof patch[0]}, target_stride[] = {sizeof(double[COLUMNS])};
    ARMCI_PutS(patch, source_stride, &(*theirs)[1][2], target_stride, count, 1, next);
    ARMCI_Barrier(); /* completes every put, and waits for the other ranks */

    for (int i = 0; rank == 0 && i < ROWS * COLUMNS; i++)
        printf("%3g%s", (*mine)[i / COLUMNS][i % COLUMNS], (i + 1) % COLUMNS ? "" : "\n");

    ARMCI_Free(mine);
    free(bases);
    ARMCI_Finalize();
    MPI_Finalize();
    return 0;
}
