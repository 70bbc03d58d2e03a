/* Ranks draw the rows of a distributed matrix from a shared counter and fill them, with Global
 * Arrays over Farside's ARMCI. With Debian's Global Arrays and MPICH:
 *
 *   mpicc.mpich global_arrays.c -lga-mpich $(pkg-config --cflags --libs farside-armci) \
 *       -lscalapack-mpich -llapack -lblas -lgfortran -lm -o global_arrays
 *   mpiexec.mpich -n 2 ./global_arrays
 */
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>
#include <stdio.h>

enum { N = 100 };

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    GA_Initialize();
    const int matrix = NGA_Create(C_DBL, 2, (int[]){N, N}, "matrix", NULL);
    const int counter = NGA_Create(C_LONG, 1, (int[]){1}, "counter", NULL);
    GA_Zero(matrix);
    GA_Zero(counter);

    int row;
    while ((row = (int)NGA_Read_inc(counter, (int[]){0}, 1)) < N) {
        double values[N], scale = 1;
        for (int column = 0; column < N; column++)
            values[column] = row + 1;
        NGA_Acc(matrix, (int[]){row, 0}, (int[]){row, N - 1}, values, (int[]){N}, &scale);
    }
    GA_Sync();

    const double squares = GA_Ddot(matrix, matrix);
    if (GA_Nodeid() == 0)
        printf("the sum of squares is %.0f\n", squares);

    GA_Destroy(counter);
    GA_Destroy(matrix);
    GA_Terminate();
    MPI_Finalize();
    return 0;
}
