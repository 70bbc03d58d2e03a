/* A lock between threads that is taken for every small transfer and seldom contended. Releasing it
 * is a plain store, which halves the cost of a mutex; so nobody is woken, and a waiter keeps
 * trying. Zero is unlocked. */
#ifndef FARSIDE_ENGINE_SYNC_LATCH_H
#define FARSIDE_ENGINE_SYNC_LATCH_H

#include <stdatomic.h>
#include <stdbool.h>

struct fs_latch {
    atomic_bool held;
};

void fs_latch_wait(struct fs_latch *latch);

static inline bool fs_latch_try(struct fs_latch *latch)
{
    return !atomic_load_explicit(&latch->held, memory_order_relaxed) &&
           !atomic_exchange_explicit(&latch->held, true, memory_order_acquire);
}

static inline void fs_latch_lock(struct fs_latch *latch)
{
    if (!fs_latch_try(latch))
        fs_latch_wait(latch);
}

static inline void fs_latch_unlock(struct fs_latch *latch)
{
    atomic_store_explicit(&latch->held, false, memory_order_release);
}

#endif
