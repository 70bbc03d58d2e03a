/* The order of the locks inside a process. A thread may take a lock only if it comes later in this
 * list than every lock that the thread holds. A debug build checks that for each one.
 *
 * A few locks are outside the list. That of the shim's proxy (api/handle/proxy.c) comes before all,
 * since the program's callbacks can run under it. The others of api/handle, and those of ARMCI's
 * directory and of the native back end, are never held together with another. A window's epoch lock
 * is not here at all: the program decides its order, and a thread waits for one while holding none
 * of these. */
#ifndef FARSIDE_RUNTIME_LOCK_ORDER_H
#define FARSIDE_RUNTIME_LOCK_ORDER_H

#include "mpi_shim/runtime/debug.h"

#include <stdbool.h>

enum fs_lock_class {
    FS_REQUEST_LOCK, /* the shim's pending requests, which are tested under it */
    FS_STREAM_LOCK,  /* all of engine/remote and engine/wire */
    FS_REGIONS_LOCK, /* a dynamic window's table of attached memory; shared with node-mates */
    FS_ARENA_LOCK,   /* this rank's allocator */
    FS_STRIPE_LOCK,  /* 64 KiB of one rank's memory, during an atomic; shared with node-mates */
};

/* A bit for each class that the calling thread holds. */
extern _Thread_local unsigned fs_locks_held;

static inline void fs_lock_order_enter(enum fs_lock_class class)
{
    fs_assert(fs_locks_held >> class == 0);
    if (FS_DEBUG)
        fs_locks_held |= 1U << class;
}

static inline void fs_lock_order_leave(enum fs_lock_class class)
{
    fs_assert(fs_locks_held & 1U << class);
    if (FS_DEBUG)
        fs_locks_held &= ~(1U << class);
}

/* For assertions only: other builds keep no record. */
static inline bool fs_lock_is_held(enum fs_lock_class class) { return fs_locks_held & 1U << class; }

#endif
