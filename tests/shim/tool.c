/* A profiling tool in a shared library, which the loader puts after the shim. */
#include <mpi.h>
#include <stdio.h>

static int inits, barriers, receives;

int MPI_Init(int *argc, char ***argv)
{
    inits++;
    return PMPI_Init(argc, argv);
}

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    receives++;
    return PMPI_Recv(buffer, count, type, source, tag, comm, status);
}

int MPI_Finalize(void)
{
    printf("the tool saw %d init, %d barriers and %d receives\n", inits, barriers, receives);
    return PMPI_Finalize();
}
