/* The calls in which targets most often wait. Waiting in our own loop instead, a target answers at
 * once; otherwise the progress thread would have to win the core from it, which doubles the time.
 *
 * A non-blocking collective matches no blocking one, so each condition holds on all members or on
 * none. */
#include "mpi_shim/api/comm.h"
#include "mpi_shim/runtime/job.h"
#include "strided/predefined.h"

/* MPI's blocking forms have the better algorithms for long messages. */
enum { LONGEST_MESSAGE = 8 << 10 };

/* A profiling tool that follows the shim sees the call first, and hands it back by its P name. */
#define BLOCKING_ENTRY(name, parameters, arguments, serves, result)                         \
    FS_ONE_ENTRY(PMPI_##name, "MPI_" #name, parameters, arguments, (void)0, serves, result) \
    FS_ONE_ENTRY(MPI_##name, "MPI_" #name, parameters, arguments, (void)0,                  \
                 FS_NEXT(MPI_##name) == FS_NEXT(PMPI_##name), PMPI_##name arguments)

struct collective {
    MPI_Request request;
    int status;
};

static bool has_ended(void *argument)
{
    struct collective *collective = argument;
    int done = false;
    collective->status = FS_NEXT(PMPI_Test)(&collective->request, &done, MPI_STATUS_IGNORE);
    return collective->status != MPI_SUCCESS || done;
}

#define AS_NONBLOCKING(function, ...)                                                  \
    __extension__({                                                                    \
        struct collective collective;                                                  \
        collective.status = function(__VA_ARGS__, &collective.request);                \
        if (collective.status == MPI_SUCCESS)                                          \
            fs_shim->await(has_ended, &collective, (struct fs_awaited){call, -1, -1}); \
        collective.status;                                                             \
    })

static bool is_short_between_nodes(MPI_Count count, MPI_Datatype type, MPI_Comm comm)
{
    MPI_Count size;
    return fs_job.nodes > 1 && type && type != MPI_DATATYPE_NULL && fs_comm_is_served(comm) &&
           PMPI_Type_size_x(type, &size) == MPI_SUCCESS &&
           (count <= 0 || size <= LONGEST_MESSAGE / count);
}

BLOCKING_ENTRY(Barrier, (MPI_Comm comm), (comm), fs_comm_is_served(comm),
               AS_NONBLOCKING(PMPI_Ibarrier, comm))

BLOCKING_ENTRY(Bcast, (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm),
               (buffer, count, type, root, comm), is_short_between_nodes(count, type, comm),
               AS_NONBLOCKING(PMPI_Ibcast, buffer, count, type, root, comm))

/* A user's operator might be run by the progress thread. */
BLOCKING_ENTRY(Allreduce,
               (const void *source, void *result, int count, MPI_Datatype type, MPI_Op op,
                MPI_Comm comm),
               (source, result, count, type, op, comm),
               is_short_between_nodes(count, type, comm) && fs_op_from_mpi(op) != FS_OPS,
               AS_NONBLOCKING(PMPI_Iallreduce, source, result, count, type, op, comm))

/* One member may use the large-count form where another does not. */
#if MPI_VERSION >= 4
BLOCKING_ENTRY(Bcast_c, (void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm),
               (buffer, count, type, root, comm), is_short_between_nodes(count, type, comm),
               AS_NONBLOCKING(PMPI_Ibcast_c, buffer, count, type, root, comm))

BLOCKING_ENTRY(Allreduce_c,
               (const void *source, void *result, MPI_Count count, MPI_Datatype type, MPI_Op op,
                MPI_Comm comm),
               (source, result, count, type, op, comm),
               is_short_between_nodes(count, type, comm) && fs_op_from_mpi(op) != FS_OPS,
               AS_NONBLOCKING(PMPI_Iallreduce_c, source, result, count, type, op, comm))
#endif

struct envelope {
    int source, tag;
    MPI_Comm comm;
    int status;
};

static bool has_arrived(void *argument)
{
    struct envelope *envelope = argument;
    int found = false;
    envelope->status =
        PMPI_Iprobe(envelope->source, envelope->tag, envelope->comm, &found, MPI_STATUS_IGNORE);
    return envelope->status != MPI_SUCCESS || found;
}

/* The receive itself stays the library's, with its own errors and status. One from nobody has the
 * library check the buffer now, since no message may ever come for a wrong one. */
static int await_message(const char *call, void *buffer, int count, MPI_Datatype type,
                         struct envelope envelope)
{
    if (!fs_shim || !fs_progress_is_needed() || has_arrived(&envelope))
        return envelope.status;
    envelope.status = FS_NEXT(PMPI_Recv)(buffer, count, type, MPI_PROC_NULL, envelope.tag,
                                         envelope.comm, MPI_STATUS_IGNORE);
    if (envelope.status == MPI_SUCCESS)
        fs_shim->await(has_arrived, &envelope, (struct fs_awaited){call, -1, -1});
    return envelope.status;
}

BLOCKING_ENTRY(Recv,
               (void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                MPI_Status *status),
               (buffer, count, type, source, tag, comm, status), true,
               await_message(call, buffer, count, type,
                             (struct envelope){source, tag, comm, MPI_SUCCESS})
                   ?: FS_NEXT(PMPI_Recv)(buffer, count, type, source, tag, comm, status))
