/* The timed forms of the one-sided calls, for windows that are the MPI library's. */
#include "mpi_shim/api/timed/library_window.h"
#include "mpi_shim/api/timed/pass.h"
#include "strided/from_mpi.h"

enum { NO_RANK = -1 };

/* A window that is unknown is one of the native back end's, which is timed already. */
static void begin(struct fs_span *span, enum fs_cost cost, MPI_Win win, int rank)
{
    const struct fs_subject subject = fs_library_subject(cost, win, rank);
    if (subject.window == FS_NO_WINDOW)
        *span = (struct fs_span){.subject = subject};
    else
        fs_span_begin(span, subject);
}

static enum fs_cost cost_of_operator(MPI_Op op)
{
    return fs_cost_of(false, op == MPI_NO_OP ? FS_NO_OP : op == MPI_REPLACE ? FS_REPLACE : FS_SUM);
}

static void begin_transfer(struct fs_span *span, enum fs_cost cost, MPI_Win win, int rank)
{
    begin(span, cost, win, rank);
    span->count = 0;
}

/* The arguments are known to be valid by now. */
static void end_transfer(struct fs_span *span, MPI_Count count, MPI_Datatype type, bool fetches,
                         const MPI_Request *request)
{
    MPI_Count size;
    if (!span->counts || span->subject.peer == FS_NO_PEER || count == 0 ||
        PMPI_Type_size_x(type, &size) != MPI_SUCCESS)
        return;
    if (fetches && count == 1 && size <= FS_LARGEST_ELEMENT) {
        const struct fs_datatype *decoded = fs_datatype_of(type);
        if (decoded && size == fs_element_size[decoded->element])
            span->subject.cost = FS_COST_COUNTER;
    }
    span->count = 1;
    span->bytes = count * size;
    fs_span_end_pending(span, fs_library_ticket(span->subject, request));
}

/* A rank that was given and is not one of the job's has nothing pending. */
static void await_transfers(struct fs_span *span, bool to_all, bool remote)
{
    span->count = 0;
    if (span->counts && (to_all || span->subject.peer != FS_NO_PEER))
        fs_span_awaits((struct fs_completion){to_all ? FS_ALL_PEERS : span->subject.peer,
                                              span->subject.window, FS_LATEST, .remote = remote});
}

/* The library does not say how much of a fence is for the data, so all is charged to the epoch. */
static void end_epoch(struct fs_span *span)
{
    fs_span_end(span);
    if (span->subject.window != FS_NO_WINDOW)
        fs_forget_pending(
            (struct fs_completion){FS_ALL_PEERS, span->subject.window, FS_LATEST, .remote = true});
}

static void end_creation(struct fs_span *span, MPI_Win win, MPI_Comm comm, int64_t size)
{
    span->subject.window = fs_library_window_add(win, comm, size);
    span->bytes = size;
}

/* Once it is freed, another thread may get the same handle. */
static void begin_free(struct fs_span *span, const MPI_Win *win)
{
    begin(span, FS_COST_ALLOCATE, win ? *win : MPI_WIN_NULL, NO_RANK);
    span->count = 0;
    if (win)
        fs_library_window_remove(*win);
}

#define LIST(...) __VA_ARGS__
#define BUFFER(Count, side) void *side, Count side##_count, MPI_Datatype side##_type
#define PASSED(side) side, side##_count, side##_type
#define TARGET(Count) int rank, MPI_Aint at, Count count, MPI_Datatype type
#define AT_TARGET rank, at, count, type

#define TRANSFER(X, name, parameters, arguments, cost, count, fetches, request) \
    X(name, parameters, arguments, begin_transfer(&span, cost, win, rank),      \
      end_transfer(&span, count, type, fetches, request), fs_span_end(&span))

#define TRANSFERS(X, name, name_with_request, parameters, arguments, cost, fetches)                \
    TRANSFER(X, name, (LIST parameters, MPI_Win win), (LIST arguments, win), cost, count, fetches, \
             NULL)                                                                                 \
    TRANSFER(X, name_with_request, (LIST parameters, MPI_Win win, MPI_Request * request),          \
             (LIST arguments, win, request), cost, count, fetches, request)

#define CREATION(X, name, parameters, arguments, size)                                       \
    X(name, parameters, arguments, fs_span_begin(&span, fs_plain_subject(FS_COST_ALLOCATE)), \
      end_creation(&span, *win, comm, size), fs_span_end(&span))

#define ALLOCATION(X, name, Unit)                                                                \
    CREATION(X, name,                                                                            \
             (MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win), \
             (size, unit, info, comm, base, win), size)

#define SIZED_CALLS(X, suffix, Count, Unit)                                                      \
    TRANSFERS(X, Put##suffix, Rput##suffix, (const BUFFER(Count, source), TARGET(Count)),        \
              (PASSED(source), AT_TARGET), FS_COST_PUT, false)                                   \
    TRANSFERS(X, Get##suffix, Rget##suffix, (BUFFER(Count, result), TARGET(Count)),              \
              (PASSED(result), AT_TARGET), FS_COST_GET, false)                                   \
    TRANSFERS(X, Accumulate##suffix, Raccumulate##suffix,                                        \
              (const BUFFER(Count, source), TARGET(Count), MPI_Op op),                           \
              (PASSED(source), AT_TARGET, op), cost_of_operator(op), false)                      \
    TRANSFERS(X, Get_accumulate##suffix, Rget_accumulate##suffix,                                \
              (const BUFFER(Count, source), BUFFER(Count, result), TARGET(Count), MPI_Op op),    \
              (PASSED(source), PASSED(result), AT_TARGET, op), cost_of_operator(op), true)       \
    CREATION(X, Win_create##suffix,                                                              \
             (void *base, MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, MPI_Win *win), \
             (base, size, unit, info, comm, win), size)                                          \
    ALLOCATION(X, Win_allocate##suffix, Unit)                                                    \
    ALLOCATION(X, Win_allocate_shared##suffix, Unit)

#define SYNCHRONISATION(X, name, parameters, arguments, cost, rank) \
    X(name, parameters, arguments, begin(&span, cost, win, rank), , fs_span_end(&span))

/* With no transfer to wait for, an unlock's time is the lock's. */
#define COMPLETIONS(X, name, name_for_all, cost, remote)                         \
    X(name, (int rank, MPI_Win win), (rank, win), begin(&span, cost, win, rank); \
      await_transfers(&span, false, remote), , fs_span_end(&span))               \
    X(name_for_all, (MPI_Win win), (win), begin(&span, cost, win, NO_RANK);      \
      await_transfers(&span, true, remote), , fs_span_end(&span))

#define RMA_CALLS(X)                                                                               \
    SIZED_CALLS(X, , int, int)                                                                     \
    SIZED_CALLS(X, _c, MPI_Count, MPI_Aint)                                                        \
    TRANSFER(X, Fetch_and_op,                                                                      \
             (const void *source, void *result, MPI_Datatype type, int rank, MPI_Aint at,          \
              MPI_Op op, MPI_Win win),                                                             \
             (source, result, type, rank, at, op, win), FS_COST_COUNTER, 1, false, NULL)           \
    TRANSFER(X, Compare_and_swap,                                                                  \
             (const void *source, const void *compare, void *result, MPI_Datatype type, int rank,  \
              MPI_Aint at, MPI_Win win),                                                           \
             (source, compare, result, type, rank, at, win), FS_COST_COUNTER, 1, false, NULL)      \
    CREATION(X, Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win * win),                 \
             (info, comm, win), 0)                                                                 \
    X(Win_free, (MPI_Win * win), (win), begin_free(&span, win), , fs_span_end(&span))              \
    SYNCHRONISATION(X, Win_lock, (int type, int rank, int assertion, MPI_Win win),                 \
                    (type, rank, assertion, win), FS_COST_LOCK, rank)                              \
    SYNCHRONISATION(X, Win_lock_all, (int assertion, MPI_Win win), (assertion, win), FS_COST_LOCK, \
                    NO_RANK)                                                                       \
    COMPLETIONS(X, Win_unlock, Win_unlock_all, FS_COST_LOCK, true)                                 \
    COMPLETIONS(X, Win_flush, Win_flush_all, FS_COST_EPOCH, true)                                  \
    COMPLETIONS(X, Win_flush_local, Win_flush_local_all, FS_COST_EPOCH, false)                     \
    SYNCHRONISATION(X, Win_post, (MPI_Group group, int assertion, MPI_Win win),                    \
                    (group, assertion, win), FS_COST_EPOCH, NO_RANK)                               \
    SYNCHRONISATION(X, Win_start, (MPI_Group group, int assertion, MPI_Win win),                   \
                    (group, assertion, win), FS_COST_EPOCH, NO_RANK)                               \
    SYNCHRONISATION(X, Win_wait, (MPI_Win win), (win), FS_COST_EPOCH, NO_RANK)                     \
    X(Win_complete, (MPI_Win win), (win), begin(&span, FS_COST_EPOCH, win, NO_RANK), ,             \
      end_epoch(&span))                                                                            \
    X(Win_fence, (int assertion, MPI_Win win), (assertion, win),                                   \
      begin(&span, FS_COST_EPOCH, win, NO_RANK), , end_epoch(&span))

RMA_CALLS(FS_TIMED_FORM)

const struct fs_timed_form fs_timed_rma_forms[] = {RMA_CALLS(FS_LIST_FORM){0}};
