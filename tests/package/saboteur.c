/* Preloaded under `farside check`: an MPI library with the fault that TEST_FAULT names. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool is_planted(const char *fault)
{
    const char *planted = getenv("TEST_FAULT");
    return planted && strcmp(planted, fault) == 0;
}

/* One rank, and not the one that usually prints. */
static bool strikes_here(const char *fault)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 1 && is_planted(fault);
}

int PMPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                      MPI_Win *window)
{
    if (is_planted("no-window"))
        return MPI_ERR_WIN;
    return NEXT(PMPI_Win_allocate)(size, unit, info, comm, base, window);
}

int PMPI_Put(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint at,
             int target_count, MPI_Datatype target_type, MPI_Win window)
{
    if (strikes_here("lost-put"))
        return MPI_SUCCESS;
    if (strikes_here("crash"))
        raise(SIGSEGV);
    if (strikes_here("assertion"))
        abort();
    if (strikes_here("exit"))
        exit(EXIT_SUCCESS);
    if (strikes_here("error"))
        return PMPI_Win_call_errhandler(window, MPI_ERR_INTERN);
    while (strikes_here("hang"))
        pause();
    return NEXT(PMPI_Put)(origin, count, type, rank, at, target_count, target_type, window);
}

int PMPI_Fetch_and_op(const void *origin, void *result, MPI_Datatype type, int rank, MPI_Aint at,
                      MPI_Op op, MPI_Win window)
{
    op = strikes_here("lost-update") ? MPI_NO_OP : op;
    return NEXT(PMPI_Fetch_and_op)(origin, result, type, rank, at, op, window);
}

/* The engine's transport. Only data is as far as this into a message. */
int PMPI_Isend(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    if (count > 8192 && strikes_here("bad-message"))
        ((char *)buffer)[4096] ^= 1;
    return NEXT(PMPI_Isend)(buffer, count, type, peer, tag, comm, request);
}
