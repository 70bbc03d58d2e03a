/* Keeping a thread's locks in the order in which it asked for them.
 *
 * MPI_Win_lock on a remote rank, and MPI_Win_lock_all, return before the lock is acquired. Programs
 * avoid deadlock by the order in which they lock, so a thread has at most one such deferred lock,
 * across all windows, and acquires it before it asks for another. */
#ifndef FARSIDE_API_EPOCH_DEFERRED_LOCK_H
#define FARSIDE_API_EPOCH_DEFERRED_LOCK_H

#include "mpi_shim/api/win.h"

/* In place of a rank: the members that MPI_Win_lock_all has yet to lock. */
enum { FS_ALL_RANKS = -1 };

struct fs_deferred_lock {
    struct fs_win *w; /* null for none. It holds a reference: another thread may free the window. */
    int rank;
    uint8_t epoch; /* tells the lock from a later one, after another thread has unlocked it */
};

/* How many threads have deferred a lock on a single rank. While none has, an operation need not
 * look at its own thread's. */
extern atomic_int fs_deferred_locks __attribute__((visibility("hidden")));

/* The calling thread's. */
const struct fs_deferred_lock *fs_deferred_lock(void);
/* The thread must have none. */
void fs_deferred_lock_set(struct fs_win *w, int rank, uint8_t epoch);
void fs_deferred_lock_clear(void);

static inline bool fs_deferred_lock_is(const struct fs_win *w, int rank)
{
    const struct fs_deferred_lock *own = fs_deferred_lock();
    return own->w == w && own->rank == rank;
}

#endif
