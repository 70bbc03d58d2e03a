/* The list of remote requests that wait for a lock here. */
#include "mpi_shim/engine/remote/lock_queue.h"

#include "mpi_shim/engine/remote/reply.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

static struct waiter {
    struct waiter *next;
    struct fs_peer *peer;
    struct fs_lock_request request;
    uint32_t token;
} * waiters;

bool fs_lock_queue_join(struct fs_peer *peer, struct fs_control *control, enum fs_lock_mode mode,
                        uint32_t token)
{
    struct fs_lock_request request = fs_lock_enqueue(control, mode);
    if (fs_lock_try_acquire(&request)) {
        fs_reply_add(peer, FS_WIRE_GRANT, token);
        return true;
    }
    fs_trace(LOCK, "peer %d is queued for a lock in mode %d", peer->id, (int)mode);
    struct waiter *waiter = fs_calloc(1, sizeof *waiter);
    *waiter = (struct waiter){waiters, peer, request, token};
    waiters = waiter;
    return false;
}

bool fs_lock_queue_grant(void)
{
    bool any = false;
    for (struct waiter **link = &waiters, *waiter; (waiter = *link);) {
        if (!fs_buffer_is_available(FS_REPLIES) || !fs_lock_try_acquire(&waiter->request)) {
            link = &waiter->next;
            continue;
        }
        fs_reply_add(waiter->peer, FS_WIRE_LATE_GRANT, waiter->token);
        fs_reply_send(waiter->peer);
        *link = waiter->next;
        free(waiter);
        any = true;
    }
    return any;
}

bool fs_lock_queue_is_empty(void) { return !waiters; }
