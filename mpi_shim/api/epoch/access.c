/* Takes a target through the states of enum fs_access, as operations need it open. */
#include "mpi_shim/api/epoch/access.h"

#include "mpi_shim/api/epoch/explain.h"
#include "mpi_shim/api/request.h"

/* An operation that goes with a lock's request is sent again if the lock is not free. */
enum { LARGEST_FIRST = 16 << 10 };
/* A program may spin on a window and count on its other messages, or other origins, to move. */
enum { CALLS_PER_POLL = 256, CALLS_PER_VISIT = 8 };

bool fs_access_is_allowed(const struct fs_win *w, int rank)
{
    return w->locked_all || w->fenced || w->open_to_all ||
           fs_target_access(&w->targets, rank) != FS_CLOSED;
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

static enum fs_access claim_target(struct fs_win *w, int rank, bool even_if_closed)
{
    struct claim claim = {.access = &fs_target(&w->targets, rank)->access,
                          .even_if_closed = even_if_closed};
    if (!try_claim(&claim))
        fs_shim->await(
            try_claim, &claim,
            fs_waiting_for(FS_WAIT_LOCKING_THREAD, fs_peer_of(w, rank), w->window->number));
    return claim.was;
}

enum fs_access fs_access_claim(struct fs_win *w, int rank)
{
    return claim_target(w, rank, w->locked_all);
}

static bool have_come(void *argument)
{
    const struct fs_signals *signals = argument;
    return fs_shim->sync->collect(signals->w->window, signals->counter, signals->count);
}

void fs_await_signals(struct fs_win *w, int counter, int count, struct fs_awaited awaited)
{
    awaited.window = w->window->number;
    fs_shim->await_explained(have_come, fs_signals_explain, &(struct fs_signals){w, counter, count},
                             awaited);
    fs_synchronize();
}

void fs_access_catch_up(struct fs_win *w, int rank, enum fs_access was, bool release)
{
    fs_shim->sync->lock(w->window, rank, fs_target(&w->targets, rank)->mode,
                        was == FS_STASHED ? &w->stash.transfer : NULL, release);
    if (was == FS_STASHED)
        w->stashed = -1;
}

/* Locks a claimed target on behalf of MPI_Win_lock_all. */
static void join(struct fs_win *w, int rank, const struct fs_transfer *first)
{
    fs_target(&w->targets, rank)->mode = FS_JOINING;
    fs_shim->sync->lock(w->window, rank, FS_JOINING, first, false);
    fs_targets_note_locked(&w->targets, rank);
}

static enum fs_access open_claimed(struct fs_win *w, int rank, enum fs_access was)
{
    if (was == FS_DEFERRED || was == FS_STASHED) {
        fs_access_catch_up(w, rank, was, false);
        return FS_LOCKED;
    }
    if (was != FS_UNPOSTED)
        return was;
    if (!fs_shim->sync->follow_post(w->window, rank))
        fs_await_signals(w, FS_SIGNAL_POST + rank, 1,
                         fs_waiting_for(FS_WAIT_POST, fs_peer_of(w, rank), 0));
    return FS_POSTED;
}

void fs_access_open(struct fs_win *w, int rank)
{
    if (fs_target_access(&w->targets, rank) >= FS_POSTED || w->open_to_all)
        return;
    const bool joins = w->locked_all;
    const enum fs_access was = claim_target(w, rank, joins);
    if (was == FS_CLOSED && joins) {
        join(w, rank, NULL);
        fs_target(&w->targets, rank)->access = FS_LOCKED;
    } else if (was != FS_CLOSED) {
        fs_target(&w->targets, rank)->access = open_claimed(w, rank, was);
    }
}

/* MPI_Win_unlock_all waits for this to end, in case another thread calls it meanwhile. */
static void acquire_lazy_locks(struct fs_win *w, uint8_t epoch)
{
    int left = FS_LAZY_LOCKS_LEFT;
    if (w->lock_all_epoch != epoch ||
        !atomic_compare_exchange_strong(&w->lazy_locks, &left, FS_TAKING_LAZY_LOCKS))
        return;
    for (int rank = 0; rank < w->window->size; rank++)
        fs_access_open(w, rank);
    w->lazy_locks = FS_NO_LAZY_LOCKS;
}

/* The window may have been freed, in which case all of its targets are closed. */
void fs_access_acquire_deferred(void)
{
    const struct fs_deferred_lock own = *fs_deferred_lock();
    if (!own.w)
        return;
    if (own.rank == FS_ALL_RANKS)
        acquire_lazy_locks(own.w, own.epoch);
    else if (fs_target(&own.w->targets, own.rank)->epoch == own.epoch && own.w->locks > 0)
        fs_access_open(own.w, own.rank);
    fs_deferred_lock_clear();
}

/* A list belongs to its datatype, which the program may free at once. */
static bool stash(struct fs_win *w, const struct fs_transfer *transfer)
{
    const bool source = fs_has_source(transfer), result = fs_has_result(transfer->action);
    int none = -1;
    if (transfer->target->listed || (source && transfer->source_layout->listed) ||
        (result && transfer->result_layout->listed) ||
        !atomic_compare_exchange_strong(&w->stashed, &none, transfer->rank))
        return false;
    w->stash.transfer = *transfer;
    w->stash.transfer.target = &w->stash.target;
    w->stash.transfer.source_layout = &w->stash.source;
    w->stash.transfer.result_layout = &w->stash.result;
    w->stash.target = *transfer->target;
    if (transfer->op == FS_COMPARE_SWAP)
        w->stash.transfer.operand =
            memcpy(w->stash.operand, transfer->operand, fs_element_size[transfer->element]);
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
    if (!fs_deferred_lock_is(w, rank))
        fs_access_acquire_deferred_rank();
    if (!w->locked_all && fs_target_access(&w->targets, rank) == FS_CLOSED)
        w->open_to_all = true;
    if (w->open_to_all || fs_target_access(&w->targets, rank) >= FS_POSTED)
        return backend->transfer(w->window, transfer);

    struct fs_target *target = fs_target(&w->targets, rank);
    const enum fs_access was = fs_access_claim(w, rank);
    const bool small = transfer->target->size <= LARGEST_FIRST;
    /* With threads nothing is stashed. Another thread's MPI_Win_flush_all would have to complete
     * it, and so wait for its lock while holding locks of its own. */
    if (was == FS_DEFERRED && small && may_stash && !fs_shim->threaded && stash(w, transfer)) {
        target->access = FS_STASHED;
        return FS_DONE;
    }
    const bool with_lock = small && (was == FS_CLOSED || was == FS_DEFERRED);
    enum fs_access access = FS_LOCKED;
    if (was == FS_CLOSED)
        join(w, rank, with_lock ? transfer : NULL);
    else if (with_lock)
        fs_shim->sync->lock(w->window, rank, target->mode, transfer, false);
    else
        access = open_claimed(w, rank, was);
    target->access = access;
    if (fs_deferred_lock_is(w, rank))
        fs_deferred_lock_clear();
    return with_lock ? backend->last_ticket() : backend->transfer(w->window, transfer);
}

int fs_poll_and_check(struct fs_win *w, const char *call)
{
    const unsigned calls = atomic_load_explicit(&w->synchronisations, memory_order_relaxed) + 1;
    atomic_store_explicit(&w->synchronisations, calls, memory_order_relaxed);
    if (calls % CALLS_PER_POLL == 0) {
        fs_shim->poll();
        fs_requests_advance();
    } else if (calls % CALLS_PER_VISIT == 0) {
        fs_shim->poll_if_due();
    }
    return fs_check_faults(w, call);
}
