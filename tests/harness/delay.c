/* Preloaded to shake out races: delays a random share of the engine's sends and receives, and
 * of the calls with which its thread goes to sleep. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/epoll.h>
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

int epoll_ctl(int set, int operation, int descriptor, struct epoll_event *event)
{
    maybe_delay();
    __typeof__(epoll_ctl) *next = dlsym(RTLD_NEXT, "epoll_ctl");
    return next(set, operation, descriptor, event);
}

/* A call that does not wait is a library's polling, which would come to a standstill. */
int epoll_wait(int set, struct epoll_event *events, int most, int milliseconds)
{
    static __typeof__(epoll_wait) *_Atomic next;
    if (milliseconds != 0)
        maybe_delay();
    if (!next)
        next = dlsym(RTLD_NEXT, "epoll_wait");
    return next(set, events, most, milliseconds);
}
