/* Preloaded to shake out races: delays a random share of the engine's sends and receives. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum { ONE_IN = 16, LONGEST_NANOSECONDS = 300000 };

static void maybe_delay(void)
{
    if (random() % ONE_IN == 0)
        nanosleep(&(struct timespec){.tv_nsec = random() % LONGEST_NANOSECONDS}, NULL);
}

int PMPI_Isend(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    maybe_delay();
    __typeof__(PMPI_Isend) *next = dlsym(RTLD_NEXT, "PMPI_Isend");
    return next(buffer, count, type, peer, tag, comm, request);
}

int PMPI_Irecv(void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    maybe_delay();
    __typeof__(PMPI_Irecv) *next = dlsym(RTLD_NEXT, "PMPI_Irecv");
    return next(buffer, count, type, peer, tag, comm, request);
}
