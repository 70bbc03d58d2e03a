#include "mpi_shim/api/access.h"

#include "mpi_shim/api/request.h"

/* An operation that goes with a lock's request is sent again if the lock is not free. */
enum { LARGEST_FIRST = 16 << 10 };
/* A program may spin on a window and count on its other messages, or other origins, to move. */
enum { CALLS_PER_POLL = 256, CALLS_PER_VISIT = 8 };

bool fs_access_is_allowed(const struct fs_win *w, int rank)
{
    return w->locked_all || w->fenced || w->target[rank].access != FS_CLOSED;
}

const char *fs_access_in_progress(const struct fs_win *w)
{
    if (w->locked_all)
        return "MPI_Win_lock_all";
    if (w->started)
        return "MPI_Win_start";
    return w->open_to_all ? "MPI_Win_fence" : NULL;
}

struct claim {
    _Atomic uint8_t *access;
    bool even_if_closed;
    uint8_t was;
};

static bool try_claim(void *argument)
{
    struct claim *claim = argument;
    claim->was = *claim->access;
    if (claim->was == FS_CLOSED && !claim->even_if_closed)
        return true;
    return claim->was != FS_CHANGING &&
           atomic_compare_exchange_strong(claim->access, &claim->was, FS_CHANGING);
}

enum fs_access fs_access_claim(struct fs_win *w, int rank)
{
    struct claim claim = {.access = &w->target[rank].access, .even_if_closed = w->locked_all};
    if (!try_claim(&claim))
        fs_shim->await(
            try_claim, &claim,
            (struct fs_awaited){"another thread's lock", fs_peer_of(w, rank), w->window->number});
    return claim.was;
}

struct signals {
    struct fs_window *window;
    int counter, count;
};

static bool have_come(void *argument)
{
    const struct signals *signals = argument;
    return fs_shim->backend.collect(signals->window, signals->counter, signals->count);
}

void fs_await_signals(struct fs_win *w, int counter, int count, struct fs_awaited awaited)
{
    awaited.window = w->window->number;
    fs_shim->await(have_come, &(struct signals){w->window, counter, count}, awaited);
}

void fs_access_catch_up(struct fs_win *w, int rank, enum fs_access was, bool release)
{
    fs_shim->backend.lock(w->window, rank, w->target[rank].mode,
                          was == FS_STASHED ? &w->stash.transfer : NULL, release);
    w->deferred = -1;
}

static enum fs_access open_claimed(struct fs_win *w, int rank, enum fs_access was)
{
    if (was == FS_DEFERRED || was == FS_STASHED) {
        fs_access_catch_up(w, rank, was, false);
        return FS_LOCKED;
    }
    if (was != FS_UNPOSTED)
        return was;
    fs_await_signals(w, FS_SIGNAL_POST + rank, 1,
                     (struct fs_awaited){"MPI_Win_post", fs_peer_of(w, rank), 0});
    return FS_POSTED;
}

void fs_access_open(struct fs_win *w, int rank)
{
    if (w->target[rank].access >= FS_POSTED)
        return;
    const enum fs_access was = fs_access_claim(w, rank);
    if (was != FS_CLOSED)
        w->target[rank].access = open_claimed(w, rank, was);
}

/* A list belongs to its datatype, which the program may free at once. */
static bool stash(struct fs_win *w, const struct fs_transfer *transfer)
{
    const bool source = fs_has_source(transfer), result = fs_has_result(transfer->action);
    if (transfer->target->listed || (source && transfer->source_layout->listed) ||
        (result && transfer->result_layout->listed))
        return false;
    w->stash.transfer = *transfer;
    w->stash.transfer.target = &w->stash.target;
    w->stash.transfer.source_layout = &w->stash.source;
    w->stash.transfer.result_layout = &w->stash.result;
    w->stash.target = *transfer->target;
    if (source)
        w->stash.source = *transfer->source_layout;
    if (result)
        w->stash.result = *transfer->result_layout;
    return true;
}

fs_ticket fs_access_issue(struct fs_win *w, const struct fs_transfer *transfer, bool may_stash)
{
    const struct fs_backend *backend = &fs_shim->backend;
    const int rank = transfer->rank;
    struct fs_target *target = &w->target[rank];
    if (!w->locked_all && target->access == FS_CLOSED) {
        w->open_to_all = true;
        return backend->transfer(w->window, transfer);
    }
    const enum fs_access was = fs_access_claim(w, rank);
    const bool small = transfer->target->size <= LARGEST_FIRST;
    if (was == FS_DEFERRED && small && may_stash && stash(w, transfer)) {
        target->access = FS_STASHED;
        return FS_DONE;
    }
    if (was != FS_CLOSED) {
        target->access = open_claimed(w, rank, was);
        return backend->transfer(w->window, transfer);
    }
    /* The first operation on this target under MPI_Win_lock_all. */
    target->mode = FS_JOINING;
    backend->lock(w->window, rank, FS_JOINING, small ? transfer : NULL, false);
    target->access = FS_LOCKED;
    return small ? backend->last_ticket() : backend->transfer(w->window, transfer);
}

int fs_synchronised(struct fs_win *w, const char *call)
{
    const unsigned calls = atomic_load_explicit(&w->synchronisations, memory_order_relaxed) + 1;
    atomic_store_explicit(&w->synchronisations, calls, memory_order_relaxed);
    if (calls % CALLS_PER_POLL == 0) {
        fs_shim->poll();
        fs_requests_advance();
    } else if (calls % CALLS_PER_VISIT == 0) {
        fs_shim->visit();
    }
    return fs_check_faults(w, call);
}
