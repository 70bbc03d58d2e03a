/* The calls in which targets most often wait. Waiting in our own loop instead, a target answers at
 * once; otherwise the progress thread would have to win the core from it, which doubles the time.
 *
 * A non-blocking collective matches no blocking one, so each condition holds on all members or on
 * none. Reductions are left out: their non-blocking forms are slower and add in another order. */
#include "mpi_shim/api/comm.h"
#include "mpi_shim/runtime/abi.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/settings.h"

/* MPI's blocking forms have the better algorithms for long messages. */
enum { LONGEST_MESSAGE = 8 << 10 };

/* A profiling tool that follows the shim sees the call first, and hands it back by its P name. */
#define BLOCKING_ENTRY(name, parameters, arguments, serves, result)                         \
    FS_ONE_ENTRY(PMPI_##name, "MPI_" #name, parameters, arguments, (void)0, serves, result) \
    FS_ONE_ENTRY(MPI_##name, "MPI_" #name, parameters, arguments, (void)0,                  \
                 FS_NEXT(MPI_##name) == FS_NEXT(PMPI_##name), PMPI_##name arguments)

#define AS_NONBLOCKING(explain, function, ...)                                               \
    __extension__({                                                                          \
        struct fs_collective collective = {comm, FS_BARRIER, MPI_REQUEST_NULL, MPI_SUCCESS}; \
        collective.status = function(__VA_ARGS__, &collective.request);                      \
        if (collective.status == MPI_SUCCESS)                                                \
            fs_shim->await_explained(fs_collective_has_ended, explain, &collective,          \
                                     (struct fs_awaited){call, -1, -1});                     \
        collective.status;                                                                   \
    })

/* A thread that sleeps until a message comes answers promptly by itself. */
static bool is_short_between_nodes(MPI_Count count, MPI_Datatype type, MPI_Comm comm)
{
    MPI_Count size;
    const bool thread_suffices = fs_job.wire_sleeps && fs_settings.progress != FS_PROGRESS_NONE;
    return fs_job.nodes > 1 && !thread_suffices && type && type != MPI_DATATYPE_NULL &&
           fs_comm_is_served(comm) && PMPI_Type_size_x(type, &size) == MPI_SUCCESS &&
           (count <= 0 || size <= LONGEST_MESSAGE / count);
}

BLOCKING_ENTRY(Barrier, (MPI_Comm comm), (comm), fs_comm_is_served(comm),
               AS_NONBLOCKING(fs_collective_explain, PMPI_Ibarrier, comm))

/* A member can leave a broadcast before others have come, so it cannot say who is missing. */
BLOCKING_ENTRY(Bcast, (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm),
               (buffer, count, type, root, comm), is_short_between_nodes(count, type, comm),
               AS_NONBLOCKING(NULL, PMPI_Ibcast, buffer, count, type, root, comm))

/* One member may use the large-count form where another does not. */
BLOCKING_ENTRY(Bcast_c, (void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm),
               (buffer, count, type, root, comm), is_short_between_nodes(count, type, comm),
               AS_NONBLOCKING(NULL, FS_NEXT(PMPI_Ibcast_c), buffer, count, type, root, comm))

struct envelope {
    int source, tag;
    MPI_Comm comm;
    MPI_Message *message; /* null to leave the message unmatched */
    int status;
    /* MPICH 5 returns success once a handler has seen an error, but leaves the outputs alone. */
    bool refused;
};

static bool has_arrived(void *argument)
{
    struct envelope *e = argument;
    int found = -1;
    e->status =
        e->message ? PMPI_Improbe(e->source, e->tag, e->comm, &found, e->message, MPI_STATUS_IGNORE)
                   : PMPI_Iprobe(e->source, e->tag, e->comm, &found, MPI_STATUS_IGNORE);
    e->refused = e->status != MPI_SUCCESS || found == -1;
    return e->refused || found;
}

/* A receive from nobody has the library check the buffer, since no message may ever come for a
 * wrong one. */
static void check_buffer(void *buffer, int count, MPI_Datatype type, struct envelope *e)
{
    MPI_Status status = {.MPI_TAG = 0};
    e->status = FS_NEXT(PMPI_Recv)(buffer, count, type, MPI_PROC_NULL, e->tag, e->comm, &status);
    e->refused = e->status != MPI_SUCCESS || status.MPI_TAG != MPI_ANY_TAG;
}

/* The receive itself stays the library's, with its own errors and status. */
static int receive(const char *call, void *buffer, int count, MPI_Datatype type, struct envelope e,
                   MPI_Status *status)
{
    MPI_Message message;
    const bool waits_here = fs_shim && fs_progress_is_needed();
    if (waits_here && e.source == MPI_ANY_SOURCE && fs_has_quirk(FS_QUIRK_WILDCARD_RECEIVE))
        e.message = &message;
    if (e.message || (waits_here && !has_arrived(&e))) {
        check_buffer(buffer, count, type, &e);
        if (!e.refused)
            fs_shim->await(has_arrived, &e, (struct fs_awaited){call, -1, -1});
    }
    if (e.refused)
        return e.status;
    return e.message ? PMPI_Mrecv(buffer, count, type, e.message, status)
                     : FS_PASS(PMPI_Recv)(buffer, count, type, e.source, e.tag, e.comm, status);
}

BLOCKING_ENTRY(Recv,
               (void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                MPI_Status *status),
               (buffer, count, type, source, tag, comm, status), true,
               receive(call, buffer, count, type,
                       (struct envelope){.source = source, .tag = tag, .comm = comm}, status))
