/* A PMPI tool that plants the fault which TEST_FAULT names. The random program must find it. */
#include <pthread.h>
#include <stdatomic.h>

#include "tests/shim/support.h"

static bool planted(const char *fault)
{
    const char *chosen = getenv("TEST_FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

/* An accumulate that is kept until its epoch is flushed or closed, so that later ones overtake it.
 * The random program's sources and types outlive their epochs. */
static struct accumulate {
    const void *origin;
    int count, rank, target_count;
    MPI_Aint displacement;
    MPI_Datatype type, target_type;
    MPI_Op op;
    MPI_Win win;
} held;
static pthread_mutex_t holding = PTHREAD_MUTEX_INITIALIZER;

static int issue(const struct accumulate *a)
{
    return PMPI_Accumulate(a->origin, a->count, a->type, a->rank, a->displacement, a->target_count,
                           a->target_type, a->op, a->win);
}

static bool hold(const struct accumulate *call)
{
    pthread_mutex_lock(&holding);
    bool room = !held.origin;
    if (room)
        held = *call;
    pthread_mutex_unlock(&holding);
    return room;
}

static void release(void)
{
    pthread_mutex_lock(&holding);
    if (held.origin)
        issue(&held);
    held.origin = NULL;
    pthread_mutex_unlock(&holding);
}

int MPI_Accumulate(const void *origin, int count, MPI_Datatype type, int rank,
                   MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Op op,
                   MPI_Win win)
{
    static atomic_int calls;
    const struct accumulate call = {origin, count,       rank, target_count, displacement,
                                    type,   target_type, op,   win};
    if (planted("lost-update") && ++calls % 1000 == 0)
        return MPI_SUCCESS;
    if (planted("reordering") && op == MPI_REPLACE && hold(&call))
        return MPI_SUCCESS;
    return issue(&call);
}

int MPI_Win_flush(int rank, MPI_Win win)
{
    release();
    return planted("early-flush") ? PMPI_Win_flush_local(rank, win) : PMPI_Win_flush(rank, win);
}

#define RELEASING(name, parameters, arguments) \
    int MPI_Win_##name parameters              \
    {                                          \
        release();                             \
        return PMPI_Win_##name arguments;      \
    }
RELEASING(fence, (int assertion, MPI_Win win), (assertion, win))
RELEASING(complete, (MPI_Win win), (win))
RELEASING(unlock, (int rank, MPI_Win win), (rank, win))
RELEASING(unlock_all, (MPI_Win win), (win))
RELEASING(flush_all, (MPI_Win win), (win))
