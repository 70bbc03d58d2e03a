/* Members form a binary tree. Each publishes a name once its children have, so the root's name says
 * that all have come. */
#include "mpi_shim/lifecycle/oob_barrier.h"

#include "mpi_shim/runtime/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static const int64_t PATIENCE = 10 * FS_SECOND;

struct name {
    char text[48];
};

static struct name name_of(const struct fs_oob_barrier *barrier, int64_t rank)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "farside-%" PRIx64 "-%" PRId64, barrier->token, rank);
    return name;
}

struct fs_oob_barrier fs_oob_barrier_new(MPI_Comm comm)
{
    struct fs_oob_barrier barrier = {.token = (uint64_t)getpid() << 40 ^ (uint64_t)fs_now()};
    PMPI_Comm_rank(comm, &barrier.rank);
    PMPI_Comm_size(comm, &barrier.size);
    PMPI_Bcast(&barrier.token, 1, MPI_UINT64_T, 0, comm);
    return barrier;
}

/* One launcher answers the whole job, so the pauses grow with the wait. */
static bool await_name(const struct fs_oob_barrier *barrier, int64_t rank, int64_t start)
{
    char port[MPI_MAX_PORT_NAME];
    while (PMPI_Lookup_name(name_of(barrier, rank).text, MPI_INFO_NULL, port) != MPI_SUCCESS) {
        const int64_t waited = fs_now() - start;
        if (waited > PATIENCE)
            return false;
        fs_sleep(FS_MILLISECOND + waited / 4);
    }
    return true;
}

static bool publish(const struct fs_oob_barrier *barrier, int64_t rank)
{
    return PMPI_Publish_name(name_of(barrier, rank).text, MPI_INFO_NULL, "here") == MPI_SUCCESS;
}

bool fs_oob_barrier_wait(const struct fs_oob_barrier *barrier)
{
    const int64_t start = fs_now(), left = 2 * (int64_t)barrier->rank + 1;
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    PMPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    /* A look-up fails alike for a name that is missing and for a service that is. */
    if (!publish(barrier, ~barrier->rank))
        return false;
    for (int64_t child = left; child <= left + 1 && child < barrier->size; child++)
        if (!await_name(barrier, child, start))
            return false;
    return publish(barrier, barrier->rank) && await_name(barrier, 0, start);
}
