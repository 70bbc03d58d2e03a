/* The epoch lock: a ticket lock for readers and writers, with a side entrance for MPI_Win_lock_all.
 */
#include "mpi_shim/engine/sync/control.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"

enum { WRITER = 1, JOINER = 2 };

/* How long an FS_JOINING request lets queued writers go first. It doubles each time that it runs
 * out, so a writer gets in however long the others' epochs are. */
static const int64_t PATIENCE = 10 * FS_MILLISECOND;
enum { MOST_DOUBLINGS = 20 };

static uint64_t weight(enum fs_lock_mode mode)
{
    return mode == FS_EXCLUSIVE ? 1 : UINT64_C(1) << 32;
}

struct fs_lock_request fs_lock_enqueue(struct fs_control *control, enum fs_lock_mode mode, int peer)
{
    struct fs_lock_request request = {control, mode, peer, 0, 0};
    if (mode != FS_JOINING) {
        request.position = atomic_fetch_add(&control->requested, weight(mode));
        return request;
    }
    request.position = control->requested;
    if ((uint32_t)request.position != (uint32_t)control->released)
        request.deadline = fs_now() + (PATIENCE << fs_min(control->passes, MOST_DOUBLINGS));
    else
        control->occupants += JOINER;
    return request;
}

/* A writer waits for everyone ahead of it, and a reader for the writers ahead of it. */
static bool try_acquire(struct fs_lock_request *request)
{
    struct fs_control *control = request->control;
    const uint64_t released = control->released;
    const bool no_writer_ahead = (int32_t)((uint32_t)released - (uint32_t)request->position) >= 0;
    if (request->mode == FS_SHARED)
        return no_writer_ahead;
    if (request->mode == FS_EXCLUSIVE) {
        unsigned empty = 0;
        if (released != request->position ||
            !atomic_compare_exchange_strong(&control->occupants, &empty, WRITER))
            return false;
        atomic_store_explicit(&control->passes, 0, memory_order_relaxed);
        return true;
    }
    if (request->deadline && (no_writer_ahead || fs_now() > request->deadline)) {
        control->passes += !no_writer_ahead;
        request->deadline = 0;
        control->occupants += JOINER;
    }
    return !request->deadline && !(control->occupants & WRITER);
}

static atomic_int *holder_slot(struct fs_control *control, int peer)
{
    return &control->holders[(unsigned)peer % FS_HOLDER_SLOTS];
}

bool fs_lock_try_acquire(struct fs_lock_request *request)
{
    if (!try_acquire(request))
        return false;
    atomic_store_explicit(holder_slot(request->control, request->peer), request->peer + 1,
                          memory_order_relaxed);
    return true;
}

void fs_lock_release(struct fs_control *control, enum fs_lock_mode mode, int peer)
{
    atomic_store_explicit(holder_slot(control, peer), 0, memory_order_relaxed);
    if (mode != FS_SHARED)
        control->occupants -= mode == FS_EXCLUSIVE ? WRITER : JOINER;
    if (mode != FS_JOINING)
        control->released += weight(mode);
}

void fs_control_signal(struct fs_control *control, int counter, int peer)
{
    const unsigned earlier = atomic_fetch_add(&control->counters[counter], 1);
    if (counter == FS_SIGNAL_COMPLETE && earlier < FS_MOST_COMPLETERS)
        atomic_store_explicit(&control->completers[earlier], peer, memory_order_relaxed);
}

struct fs_lock_view fs_lock_view_of(const struct fs_lock_request *request)
{
    const struct fs_control *control = request->control;
    struct fs_lock_view view = {.behind_writer =
                                    request->mode == FS_SHARED && !(control->occupants & WRITER)};
    for (int slot = 0; slot < FS_HOLDER_SLOTS; slot++)
        view.holders[slot] = control->holders[slot];
    return view;
}

void fs_lock_explain(struct fs_resource name, enum fs_lock_mode mode,
                     const struct fs_lock_view *view, struct fs_explanation *explanation)
{
    explanation->need = FS_NEEDS_LOCK;
    explanation->resource = name;
    explanation->exclusive = mode == FS_EXCLUSIVE;
    explanation->behind_writer = view->behind_writer;
    for (int slot = 0; slot < FS_HOLDER_SLOTS; slot++)
        if (view->holders[slot] > 0 && view->holders[slot] <= fs_job.size)
            fs_peer_set_add(&explanation->peers, view->holders[slot] - 1);
}
