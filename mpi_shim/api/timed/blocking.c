/* The timed forms of the calls in which a program waits for other ranks. Without them that time
 * would pass for the program's own work. */
#include "mpi_shim/api/timed/library_window.h"
#include "mpi_shim/api/timed/pass.h"

#define SENT const void *sent, int sent_count, MPI_Datatype sent_type
#define SENT_PARTS \
    const void *sent, const int sent_counts[], const int sent_at[], MPI_Datatype sent_type
#define TAKEN void *taken, int taken_count, MPI_Datatype taken_type
#define TAKEN_PARTS \
    void *taken, const int taken_counts[], const int taken_at[], MPI_Datatype taken_type
#define REDUCED const void *sent, void *taken, int count, MPI_Datatype type, MPI_Op op
#define WHOLE(side) side, side##_count, side##_type
#define PARTS(side) side, side##_counts, side##_at, side##_type
#define REDUCING sent, taken, count, type, op

/* Each of these lists has a function's name, its cost, its parameters and its arguments. */

/* The shim defines these for other reasons. */
#define SERVED_CALLS(X)                                                                \
    X(Barrier, BARRIER, (MPI_Comm comm), (comm))                                       \
    X(Bcast, COLLECTIVE, (TAKEN, int root, MPI_Comm comm), (WHOLE(taken), root, comm)) \
    X(Bcast_c, COLLECTIVE,                                                             \
      (void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm),     \
      (buffer, count, type, root, comm))                                               \
    X(Recv, MESSAGE, (TAKEN, int source, int tag, MPI_Comm comm, MPI_Status *status),  \
      (WHOLE(taken), source, tag, comm, status))

#define WATCHED_CALLS(X)                                                                           \
    X(Allreduce, COLLECTIVE, (REDUCED, MPI_Comm comm), (REDUCING, comm))                           \
    X(Reduce, COLLECTIVE, (REDUCED, int root, MPI_Comm comm), (REDUCING, root, comm))              \
    X(Scan, COLLECTIVE, (REDUCED, MPI_Comm comm), (REDUCING, comm))                                \
    X(Exscan, COLLECTIVE, (REDUCED, MPI_Comm comm), (REDUCING, comm))                              \
    X(Reduce_scatter_block, COLLECTIVE, (REDUCED, MPI_Comm comm), (REDUCING, comm))                \
    X(Reduce_scatter, COLLECTIVE,                                                                  \
      (const void *sent, void *taken, const int count[], MPI_Datatype type, MPI_Op op,             \
       MPI_Comm comm),                                                                             \
      (REDUCING, comm))                                                                            \
    X(Allgather, COLLECTIVE, (SENT, TAKEN, MPI_Comm comm), (WHOLE(sent), WHOLE(taken), comm))      \
    X(Allgatherv, COLLECTIVE, (SENT, TAKEN_PARTS, MPI_Comm comm),                                  \
      (WHOLE(sent), PARTS(taken), comm))                                                           \
    X(Alltoall, COLLECTIVE, (SENT, TAKEN, MPI_Comm comm), (WHOLE(sent), WHOLE(taken), comm))       \
    X(Alltoallv, COLLECTIVE, (SENT_PARTS, TAKEN_PARTS, MPI_Comm comm),                             \
      (PARTS(sent), PARTS(taken), comm))                                                           \
    X(Gather, COLLECTIVE, (SENT, TAKEN, int root, MPI_Comm comm),                                  \
      (WHOLE(sent), WHOLE(taken), root, comm))                                                     \
    X(Gatherv, COLLECTIVE, (SENT, TAKEN_PARTS, int root, MPI_Comm comm),                           \
      (WHOLE(sent), PARTS(taken), root, comm))                                                     \
    X(Scatter, COLLECTIVE, (SENT, TAKEN, int root, MPI_Comm comm),                                 \
      (WHOLE(sent), WHOLE(taken), root, comm))                                                     \
    X(Scatterv, COLLECTIVE, (SENT_PARTS, TAKEN, int root, MPI_Comm comm),                          \
      (PARTS(sent), WHOLE(taken), root, comm))                                                     \
    X(Comm_dup, COLLECTIVE, (MPI_Comm comm, MPI_Comm * made), (comm, made))                        \
    X(Comm_split, COLLECTIVE, (MPI_Comm comm, int colour, int key, MPI_Comm *made),                \
      (comm, colour, key, made))                                                                   \
    X(Comm_create, COLLECTIVE, (MPI_Comm comm, MPI_Group group, MPI_Comm * made),                  \
      (comm, group, made))                                                                         \
    X(Send, MESSAGE, (SENT, int to, int tag, MPI_Comm comm), (WHOLE(sent), to, tag, comm))         \
    X(Ssend, MESSAGE, (SENT, int to, int tag, MPI_Comm comm), (WHOLE(sent), to, tag, comm))        \
    X(Sendrecv, MESSAGE,                                                                           \
      (SENT, int to, int sent_tag, TAKEN, int source, int tag, MPI_Comm comm, MPI_Status *status), \
      (WHOLE(sent), to, sent_tag, WHOLE(taken), source, tag, comm, status))                        \
    X(Probe, MESSAGE, (int source, int tag, MPI_Comm comm, MPI_Status *status),                    \
      (source, tag, comm, status))

/* These have instead the number of requests, and whether they wait for all. */
#define WAITS(X)                                                                                 \
    X(Wait, 1, true, (MPI_Request * requests, MPI_Status * status), (requests, status))          \
    X(Waitall, count, true, (int count, MPI_Request *requests, MPI_Status *statuses),            \
      (count, requests, statuses))                                                               \
    X(Waitany, count, false, (int count, MPI_Request *requests, int *index, MPI_Status *status), \
      (count, requests, index, status))                                                          \
    X(Waitsome, count, false,                                                                    \
      (int count, MPI_Request *requests, int *finished, int *indices, MPI_Status *statuses),     \
      (count, requests, finished, indices, statuses))

#define TIMED_CALL(name, cost, parameters, arguments) \
    FS_TIMED_FORM(name, parameters, arguments,        \
                  fs_span_begin(&span, fs_plain_subject(FS_COST_##cost)), , fs_span_end(&span))
#define TIMED_WAIT(name, count, all, parameters, arguments)                \
    FS_TIMED_FORM(name, parameters, arguments,                             \
                  fs_span_begin(&span, fs_plain_subject(FS_COST_MESSAGE)); \
                  fs_library_requests_awaited(count, requests, all), , fs_span_end(&span))
#define ENTRIES(name, cost, parameters, arguments) FS_WATCHED_ENTRIES(name, parameters, arguments)

SERVED_CALLS(TIMED_CALL)
WATCHED_CALLS(TIMED_CALL)
WAITS(TIMED_WAIT)
WATCHED_CALLS(ENTRIES)

const struct fs_timed_form fs_timed_blocking_forms[] = {
    SERVED_CALLS(FS_LIST_FORM) WATCHED_CALLS(FS_LIST_FORM) WAITS(FS_LIST_FORM){0}};
