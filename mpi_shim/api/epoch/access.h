/* Access epochs as an operation sees them. Locks and posts are waited for as late as possible, so
 * an operation may be what opens the way to its target. */
#ifndef FARSIDE_API_EPOCH_ACCESS_H
#define FARSIDE_API_EPOCH_ACCESS_H

#include "mpi_shim/api/epoch/deferred_lock.h"
#include "mpi_shim/api/errors.h"

/* Whether an operation can go straight to the back end. */
static inline bool fs_access_is_open(const struct fs_win *w, int rank)
{
    return (w->open_to_all || fs_target_access(&w->targets, rank) >= FS_POSTED) &&
           fs_deferred_locks == 0;
}

bool fs_access_is_allowed(const struct fs_win *w, int rank);

/* A fence that another kind of epoch follows has opened none. */
static inline void fs_access_leave_fence(struct fs_win *w)
{
    atomic_store_explicit(&w->fenced, false, memory_order_relaxed);
}

/* Issues a transfer whose access is allowed but not open. If `may_stash`, it can be kept back until
 * the next call on its target. */
fs_ticket fs_access_issue(struct fs_win *w, const struct fs_transfer *transfer, bool may_stash);

/* Waits until no other thread is changing a target, and makes it FS_CHANGING. Returns what it was.
 * Outside MPI_Win_lock_all a closed one is left alone: another thread has just unlocked it, and may
 * lock it again at once. */
enum fs_access fs_access_claim(struct fs_win *w, int rank);
/* For a claimed target that was FS_DEFERRED or FS_STASHED: takes the lock, and issues the stash. */
void fs_access_catch_up(struct fs_win *w, int rank, enum fs_access was, bool release);
/* Takes a lock or waits for a post, if the open epoch has left that for later. */
void fs_access_open(struct fs_win *w, int rank);
/* Acquires the calling thread's deferred lock, if it has one. */
void fs_access_acquire_deferred(void);

/* The same, unless it is MPI_Win_lock_all's. A lock on one rank may be the program's mutex for
 * data elsewhere, so it must be held before the thread accesses anything else. */
static inline void fs_access_acquire_deferred_rank(void)
{
    if (fs_deferred_locks > 0 && fs_deferred_lock()->rank != FS_ALL_RANKS)
        fs_access_acquire_deferred();
}

/* What rules out a new access epoch, or null. */
const char *fs_access_in_progress(const struct fs_win *w);

void fs_await_signals(struct fs_win *w, int counter, int count, struct fs_awaited awaited);

/* Ends every synchronisation call that does not wait for others: serves peers now and then, and
 * reports an operation that a target has refused. */
int fs_poll_and_check(struct fs_win *w, const char *call);

#endif
