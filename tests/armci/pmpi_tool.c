/* Preloaded as a stand-in for a profiler that starts up in MPI_Init, by either name. */
#include <mpi.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv)
{
    puts("the tool saw MPI start");
    return PMPI_Init(argc, argv);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    puts("the tool saw MPI start");
    return PMPI_Init_thread(argc, argv, required, provided);
}
