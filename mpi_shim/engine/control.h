/* A member's control block: the lock and the counters behind its window's epochs. It lies in the
 * member's arena, so that node-mates use it directly and the member itself acts for the others. */
#ifndef FARSIDE_ENGINE_CONTROL_H
#define FARSIDE_ENGINE_CONTROL_H

#include "mpi_shim/engine/futex.h"
#include "mpi_shim/window.h"

struct fs_region {
    int64_t start, end;
};

struct fs_control {
    /* A ticket lock for readers and writers. Each word counts exclusive locks in its low half and
     * shared ones in its high half. */
    _Atomic uint64_t requested, released;
    /* A dynamic window's attached memory: sorted, and guarded by `regions_lock`. */
    struct fs_futex regions_lock;
    int64_t regions_address, regions_count, regions_capacity;
    _Alignas(64) atomic_int counters[];
};

static inline uint64_t fs_lock_weight(enum fs_lock_mode mode)
{
    return mode == FS_EXCLUSIVE ? 1 : UINT64_C(1) << 32;
}

/* Joins the queue. The result is the caller's place in it. */
static inline uint64_t fs_lock_request(struct fs_control *control, enum fs_lock_mode mode)
{
    return atomic_fetch_add(&control->requested, fs_lock_weight(mode));
}

/* A writer waits for everyone ahead of it, and a reader for the writers ahead of it. */
static inline bool fs_lock_is_granted(struct fs_control *control, enum fs_lock_mode mode,
                                      uint64_t place)
{
    const uint64_t released = atomic_load(&control->released);
    return mode == FS_EXCLUSIVE ? released == place : (uint32_t)released == (uint32_t)place;
}

static inline void fs_lock_release(struct fs_control *control, enum fs_lock_mode mode)
{
    atomic_fetch_add(&control->released, fs_lock_weight(mode));
}

#endif
