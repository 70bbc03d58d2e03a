/* Locks and flushes. */
#include "mpi_shim/api/epoch/access.h"
#include "mpi_shim/runtime/job.h"

static int check_assertion(const struct fs_win *w, const char *call, int assertion)
{
    if (assertion & ~MPI_MODE_NOCHECK)
        return fs_win_error(w, call, MPI_ERR_ASSERT, "assertion %d is not 0 or MPI_MODE_NOCHECK",
                            assertion);
    const char *epoch = fs_access_in_progress(w);
    if (epoch)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "an epoch of %s is still open", epoch);
    return MPI_SUCCESS;
}

/* A remote lock waits for its first operation and its unlock, to share their round trip. Not if
 * loads and stores may follow. */
static bool is_worth_deferring(struct fs_win *w, int rank)
{
    return !fs_target(&w->targets, rank)->mapped && fs_shim->sync->lock_is_remote(w->window, rank);
}

/* Comes before each new lock. One that is only asserted waits for nobody, and so cannot deadlock
 * with what MPI_Win_lock_all has left. */
static void keep_order(int assertion)
{
    if (assertion)
        fs_access_acquire_deferred_rank();
    else
        fs_access_acquire_deferred();
    fs_synchronize(); /* the engine may hear of this epoch late, or never */
}

static int lock(struct fs_win *w, const char *call, int type, int rank, int assertion)
{
    if (type != MPI_LOCK_SHARED && type != MPI_LOCK_EXCLUSIVE)
        return fs_win_error(w, call, MPI_ERR_LOCKTYPE,
                            "lock type %d is not MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE", type);
    if (!fs_is_rank(w, rank)) {
        w->null_locks += rank == MPI_PROC_NULL;
        return fs_rank_error(w, call, rank);
    }
    const int status = check_assertion(w, call, assertion);
    if (status != MPI_SUCCESS)
        return status;
    struct fs_target *target = fs_target(&w->targets, rank);
    keep_order(assertion);
    uint8_t closed = FS_CLOSED;
    if (!atomic_compare_exchange_strong(&target->access, &closed, FS_CHANGING))
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "rank %d is locked already", rank);
    w->locks++;
    fs_access_leave_fence(w);
    target->mode = type == MPI_LOCK_SHARED ? FS_SHARED : FS_EXCLUSIVE;

    enum fs_access access = FS_LOCKED;
    if (assertion) {
        access = FS_TRUSTED;
    } else if (is_worth_deferring(w, rank)) {
        access = FS_DEFERRED;
        fs_deferred_lock_set(w, rank, ++target->epoch);
    } else {
        fs_shim->sync->lock(w->window, rank, target->mode, NULL, false);
    }
    atomic_store_explicit(&target->access, access, memory_order_release);
    return MPI_SUCCESS;
}

static int unlock(struct fs_win *w, const char *call, int rank)
{
    if (!fs_is_rank(w, rank)) {
        w->null_locks -= rank == MPI_PROC_NULL && w->null_locks > 0;
        return fs_rank_error(w, call, rank);
    }
    struct fs_target *target = fs_target(&w->targets, rank);
    if (w->locked_all || w->started || target->access == FS_CLOSED)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "MPI_Win_lock has not locked rank %d", rank);
    /* Locking hand over hand, a program holds the next lock before it lets go of the last. */
    if (fs_deferred_lock_is(w, rank))
        fs_deferred_lock_clear();
    else
        fs_access_acquire_deferred_rank();
    const enum fs_access was = fs_access_claim(w, rank);
    if (was == FS_LOCKED)
        fs_shim->sync->unlock(w->window, rank, target->mode);
    else if (was == FS_TRUSTED)
        fs_synchronize();
    else
        fs_access_catch_up(w, rank, was, true);
    fs_shim->backend.flush(fs_peer_of(w, rank));
    atomic_store_explicit(&target->access, FS_CLOSED, memory_order_release);
    w->locks--;
    return fs_poll_and_check(w, call);
}

/* Only what loads and stores can reach is locked now, and the rest on first use. */
static int lock_all(struct fs_win *w, const char *call, int assertion)
{
    const int status = check_assertion(w, call, assertion);
    if (status != MPI_SUCCESS)
        return status;
    if (w->locks > 0)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "an epoch of MPI_Win_lock is still open");
    keep_order(assertion);
    int locked = 0;
    for (const struct fs_mapped_rank *mapped = w->targets.mapped; mapped && !assertion;
         mapped = mapped->next, locked++) {
        struct fs_target *target = fs_target(&w->targets, mapped->rank);
        target->mode = FS_SHARED;
        fs_shim->sync->lock(w->window, mapped->rank, FS_SHARED, NULL, false);
        fs_targets_note_locked(&w->targets, mapped->rank);
        target->access = FS_LOCKED;
    }
    if (!assertion && locked < w->window->size) {
        fs_deferred_lock_set(w, FS_ALL_RANKS, ++w->lock_all_epoch);
        w->lazy_locks = FS_LAZY_LOCKS_LEFT;
    }
    fs_access_leave_fence(w);
    w->locked_all = true;
    w->open_to_all = assertion;
    return MPI_SUCCESS;
}

static bool drop_lazy_locks(void *window)
{
    struct fs_win *w = window;
    int state = FS_LAZY_LOCKS_LEFT;
    return atomic_compare_exchange_strong(&w->lazy_locks, &state, FS_NO_LAZY_LOCKS) ||
           state == FS_NO_LAZY_LOCKS;
}

static int unlock_all(struct fs_win *w, const char *call)
{
    if (!w->locked_all)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "MPI_Win_lock_all has not been called");
    if (fs_deferred_lock_is(w, FS_ALL_RANKS))
        fs_deferred_lock_clear();
    fs_access_acquire_deferred_rank();
    if (!drop_lazy_locks(w))
        fs_shim->await(drop_lazy_locks, w,
                       fs_waiting_for(FS_WAIT_LOCKING_THREAD, -1, w->window->number));
    fs_synchronize();
    for (int rank = atomic_exchange(&w->targets.last_locked, -1); rank >= 0;) {
        struct fs_target *target = fs_target(&w->targets, rank);
        fs_shim->sync->unlock(w->window, rank, target->mode);
        target->access = FS_CLOSED;
        rank = target->next_locked;
    }
    fs_shim->backend.flush(FS_ALL_PEERS);
    w->locked_all = w->open_to_all = false;
    return fs_poll_and_check(w, call);
}

static int complete(struct fs_win *w, const char *call, int peer, bool remotely)
{
    if (remotely)
        fs_shim->backend.flush(peer);
    else
        fs_shim->backend.wait(peer, FS_LATEST);
    return fs_poll_and_check(w, call);
}

static int flush(struct fs_win *w, const char *call, int rank, bool remotely)
{
    if (!fs_is_rank(w, rank))
        return fs_rank_error(w, call, rank);
    if (!w->locked_all) {
        if (w->started || fs_target_access(&w->targets, rank) == FS_CLOSED)
            return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "rank %d is not locked", rank);
        fs_access_acquire_deferred_rank();
        fs_access_open(w, rank);
    }
    return complete(w, call, fs_peer_of(w, rank), remotely);
}

static int flush_all(struct fs_win *w, const char *call, bool remotely)
{
    if (!w->locked_all && w->locks == 0 && w->null_locks == 0)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "no rank is locked");
    /* Other threads' deferred locks are left alone, since they have no operation to complete. */
    fs_access_acquire_deferred_rank();
    const int stashed = w->stashed;
    if (stashed >= 0)
        fs_access_open(w, stashed);
    return complete(w, call, FS_ALL_PEERS, remotely);
}

/* Programs spin on this while they wait for a store, which a rank without a core cannot make. */
static int synchronise(struct fs_win *w, const char *call)
{
    enum { CALLS_PER_YIELD = 64 };
    atomic_thread_fence(memory_order_seq_cst);
    if (fs_job.crowded && w->synchronisations % CALLS_PER_YIELD == 0)
        sched_yield();
    return fs_poll_and_check(w, call);
}

FS_WINDOW_ENTRY(Win_lock, lock(w, call, type, rank, assertion))
FS_WINDOW_ENTRY(Win_unlock, unlock(w, call, rank))
FS_WINDOW_ENTRY(Win_lock_all, lock_all(w, call, assertion))
FS_WINDOW_ENTRY(Win_unlock_all, unlock_all(w, call))
FS_WINDOW_ENTRY(Win_flush, flush(w, call, rank, true))
FS_WINDOW_ENTRY(Win_flush_local, flush(w, call, rank, false))
FS_WINDOW_ENTRY(Win_flush_all, flush_all(w, call, true))
FS_WINDOW_ENTRY(Win_flush_local_all, flush_all(w, call, false))
FS_WINDOW_ENTRY(Win_sync, synchronise(w, call))
