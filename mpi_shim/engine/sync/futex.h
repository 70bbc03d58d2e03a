/* A lock in shared memory, for short critical sections. Zero is unlocked. It spins briefly and
 * then sleeps, because a holder that has been preempted may need this very core. */
#ifndef FARSIDE_ENGINE_SYNC_FUTEX_H
#define FARSIDE_ENGINE_SYNC_FUTEX_H

#include "mpi_shim/runtime/cache_line.h"
#include "mpi_shim/runtime/lock_order.h"

#include <stdatomic.h>

enum { FS_FUTEX_FREE, FS_FUTEX_HELD, FS_FUTEX_CONTENDED };

struct fs_futex {
    FS_CACHE_ALIGNED atomic_int state;
};

void fs_futex_wait(struct fs_futex *futex);
void fs_futex_wake(struct fs_futex *futex);

static inline void fs_futex_lock(struct fs_futex *futex, enum fs_lock_class class)
{
    fs_lock_order_enter(class);
    int expected = FS_FUTEX_FREE;
    if (!atomic_compare_exchange_strong(&futex->state, &expected, FS_FUTEX_HELD))
        fs_futex_wait(futex);
}

static inline void fs_futex_unlock(struct fs_futex *futex, enum fs_lock_class class)
{
    fs_lock_order_leave(class);
    if (atomic_exchange(&futex->state, FS_FUTEX_FREE) == FS_FUTEX_CONTENDED)
        fs_futex_wake(futex);
}

#endif
