/* The memory that the descriptions of this rank's transfers take. A transfer has one from when it
 * has to wait until it is complete locally, so 0 also means that there is nothing to wait for. */
#ifndef FARSIDE_ENGINE_REMOTE_PENDING_H
#define FARSIDE_ENGINE_REMOTE_PENDING_H

#include <stdatomic.h>
#include <stdint.h>

/* Reading it needs no lock. */
extern _Atomic int64_t fs_pending_bytes __attribute__((visibility("hidden")));

/* Under the stream lock, so this needs no atomic addition. */
static inline void fs_pending_add(int64_t bytes)
{
    atomic_store_explicit(&fs_pending_bytes, fs_pending_bytes + bytes, memory_order_release);
}

#endif
