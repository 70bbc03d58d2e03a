/* A member's control block: the lock and the counters behind its window's epochs. It lies in the
 * member's arena, so that node-mates use it directly and the member itself acts for the others. */
#ifndef FARSIDE_ENGINE_CONTROL_H
#define FARSIDE_ENGINE_CONTROL_H

#include "mpi_shim/engine/futex.h"
#include "mpi_shim/window.h"

struct fs_control {
    /* A ticket lock for readers and writers. Each word counts exclusive locks in its low half and
     * shared ones in its high half. */
    _Atomic uint64_t requested, released;
    /* FS_JOINING stays out of that queue. This is twice their number, plus one while a writer is
     * inside. */
    atomic_uint gate;
    atomic_int passes; /* of queued writers by those, since a writer last got in */
    /* A dynamic window's attached memory: where the member has its struct fs_region_table, or 0
     * before the first attach. The lock guards both the address and the table. */
    struct fs_futex regions_lock;
    int64_t regions_address;
    _Alignas(64) atomic_int counters[];
};

/* One origin's wait for the lock. */
struct fs_turn {
    struct fs_control *control;
    enum fs_lock_mode mode;
    uint64_t place;   /* in the queue */
    int64_t deadline; /* until which one that joins defers to the queue; 0 once it is counted */
};

struct fs_turn fs_lock_request(struct fs_control *control, enum fs_lock_mode mode);
/* Takes the lock if the turn has come. Not to be called again once it has. */
bool fs_lock_take(struct fs_turn *turn);
void fs_lock_release(struct fs_control *control, enum fs_lock_mode mode);

#endif
