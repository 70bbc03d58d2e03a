/* The calls in which targets most often wait. Waiting in our own loop first, a target answers at
 * once; otherwise the progress thread would have to win the core from it, which doubles the time.
 * Each then ends in the call that the program made. */
#include "mpi_shim/api/roll_call.h"
#include "mpi_shim/api/win.h"
#include "mpi_shim/runtime/quirks.h"

#define COLLECTIVE_ENTRY(name, kind)                                                          \
    int PMPI_##name(FS_PARAMETERS(name));                                                     \
    static int name##_after_roll_call(FS_PARAMETERS(name))                                    \
    {                                                                                         \
        fs_roll_call_begin(kind, comm, "MPI_" #name);                                         \
        const int status = FS_NEXT(PMPI_##name)(FS_ARGUMENTS(name));                          \
        fs_roll_call_end();                                                                   \
        return status;                                                                        \
    }                                                                                         \
    FS_ENTRY(name)                                                                            \
    {                                                                                         \
        const bool has_roll_call = !FS_TOOL_IS_NEXT(name) && fs_roll_call_is_due(kind, comm); \
        if ((kind) == FS_WAIT_BARRIER)                                                        \
            fs_tend_memory();                                                                 \
        const int status = FS_SYNCHRONIZING(                                                  \
            has_roll_call ? FS_PASS_TO(name, name##_after_roll_call) : FS_PASS(name));        \
        if ((kind) == FS_WAIT_BARRIER)                                                        \
            fs_tend_memory();                                                                 \
        return status;                                                                        \
    }

COLLECTIVE_ENTRY(Barrier, FS_WAIT_BARRIER)
COLLECTIVE_ENTRY(Bcast, FS_WAIT_BROADCAST)
/* One member may use the large-count form where another does not. */
COLLECTIVE_ENTRY(Bcast_c, FS_WAIT_BROADCAST)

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
static int receive(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                   MPI_Status *status)
{
    struct envelope e = {.source = source, .tag = tag, .comm = comm};
    MPI_Message message;
    const bool waits_here = fs_shim && fs_progress_is_needed();
    if (waits_here && source == MPI_ANY_SOURCE && fs_has_quirk(FS_QUIRK_WILDCARD_RECEIVE))
        e.message = &message;
    if (e.message || (waits_here && !has_arrived(&e))) {
        check_buffer(buffer, count, type, &e);
        if (!e.refused)
            fs_shim->await(has_arrived, &e, fs_waiting_in("MPI_Recv", FS_WAIT_MESSAGE, -1));
    }
    if (e.refused)
        return e.status;
    return e.message ? FS_NEXT(PMPI_Mrecv)(buffer, count, type, e.message, status)
                     : FS_NEXT(PMPI_Recv)(buffer, count, type, source, tag, comm, status);
}

FS_ENTRY(Recv)
{
    return FS_SYNCHRONIZING(FS_TOOL_IS_NEXT(Recv) ? FS_PASS(Recv) : FS_PASS_TO(Recv, receive));
}

static int receive_c(FS_PARAMETERS(Recv_c));

FS_ENTRY(Recv_c)
{
    return FS_SYNCHRONIZING(FS_TOOL_IS_NEXT(Recv_c) ? FS_PASS(Recv_c)
                                                    : FS_PASS_TO(Recv_c, receive_c));
}

static int receive_c(FS_PARAMETERS(Recv_c))
{
    return result_count == (int)result_count
               ? receive(result, (int)result_count, result_type, from, tag, comm, status)
               : FS_NEXT(PMPI_Recv_c)(FS_ARGUMENTS(Recv_c));
}
