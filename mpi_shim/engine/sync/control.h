/* A member's control block: the lock and the counters behind its window's epochs. It lies in the
 * member's arena, so that node-mates use it directly and the member itself acts for the others. */
#ifndef FARSIDE_ENGINE_SYNC_CONTROL_H
#define FARSIDE_ENGINE_SYNC_CONTROL_H

#include "mpi_shim/engine/sync/futex.h"
#include "mpi_shim/window.h"

enum { FS_HOLDER_SLOTS = 8 };

struct fs_control {
    /* A ticket lock for readers and writers. Each word counts exclusive locks in its low half and
     * shared ones in its high half. */
    _Atomic uint64_t requested, released;
    /* FS_JOINING stays out of that queue. This is twice their number, plus one while a writer is
     * inside. */
    atomic_uint occupants;
    atomic_int passes; /* how often one of those has passed a queued writer since one got in */
    /* For hang reports: one more than each holder's peer, in a slot that the peer picks. They share
     * the lock's cache line and need no atomic update, since a holder that is lost does no harm. */
    atomic_int holders[FS_HOLDER_SLOTS];
    /* A dynamic window's attached memory: where the member has its struct fs_region_table, or 0
     * before the first attach. The lock guards both the address and the table. */
    struct fs_futex regions_lock;
    int64_t regions_address;
    /* For hang reports: the peers that FS_SIGNAL_COMPLETE has counted, in that order. */
    FS_CACHE_ALIGNED atomic_int completers[FS_MOST_COMPLETERS];
    /* The member's part, for its node-mates. These never change, so they have their own line. */
    FS_CACHE_ALIGNED int64_t base;
    uint8_t is_mapped; /* by its node-mates, or it is empty */
    /* How many fences the member has passed, in a window that has gates. */
    FS_CACHE_ALIGNED _Atomic uint32_t fences;
    /* From FS_SIGNAL_POST on they go by mate, not by rank, and count what does not come by message.
     */
    atomic_int counters[];
};

static inline bool fs_has_passed_fence(const struct fs_control *control, uint32_t fence)
{
    return (int32_t)(control->fences - fence) >= 0;
}

/* One origin's request for the lock. */
struct fs_lock_request {
    struct fs_control *control;
    enum fs_lock_mode mode;
    int peer;
    uint64_t position; /* in the queue */
    int64_t
        deadline; /* FS_JOINING lets queued writers go first until then; 0 once in `occupants` */
};

struct fs_lock_request fs_lock_enqueue(struct fs_control *control, enum fs_lock_mode mode,
                                       int peer);
/* Takes the lock if the request has reached the head of the queue. Not to be called again once it
 * has. */
bool fs_lock_try_acquire(struct fs_lock_request *request);
void fs_lock_release(struct fs_control *control, enum fs_lock_mode mode, int peer);

/* Adds one to a counter, for that peer. */
void fs_control_signal(struct fs_control *control, int counter, int peer);

/* Who is in the way of a request. It travels to remote origins as it is. */
struct fs_lock_view {
    int32_t holders[FS_HOLDER_SLOTS]; /* as in the control block */
    int64_t behind_writer;            /* as in struct fs_explanation */
};

struct fs_lock_view fs_lock_view_of(const struct fs_lock_request *request);
void fs_lock_explain(struct fs_resource name, enum fs_lock_mode mode,
                     const struct fs_lock_view *view, struct fs_explanation *explanation);

#endif
