/* The list of remote requests that wait for a lock here. */
#include "mpi_shim/engine/remote/lock_queue.h"

#include "mpi_shim/engine/remote/reply.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>

static struct waiter {
    struct waiter *next;
    struct fs_peer *peer;
    struct fs_lock_request request;
    uint32_t token;
    /* For hang reports: what the origin knows of the holders, and when to bring that up to date. */
    struct fs_lock_view told;
    int64_t next_telling;
} * waiters;

static void tell_of_holders(struct waiter *waiter, int64_t now)
{
    const struct fs_lock_view view = fs_lock_view_of(&waiter->request);
    waiter->next_telling = now + fs_telling_gap();
    if (memcmp(&view, &waiter->told, sizeof view) == 0)
        return;
    waiter->told = view;
    memcpy(fs_reply_add(waiter->peer, FS_WIRE_HOLDERS, waiter->token), &view, sizeof view);
    fs_reply_send(waiter->peer);
}

bool fs_lock_queue_join(struct fs_peer *peer, struct fs_control *control, enum fs_lock_mode mode,
                        uint32_t token)
{
    struct fs_lock_request request = fs_lock_enqueue(control, mode, peer->id);
    if (fs_lock_try_acquire(&request)) {
        fs_reply_add(peer, FS_WIRE_GRANT, token);
        return true;
    }
    fs_trace(LOCK, "peer %d is queued for a lock in mode %d", peer->id, (int)mode);
    struct waiter *waiter = fs_calloc(1, sizeof *waiter);
    *waiter =
        (struct waiter){waiters, peer, request, token, .next_telling = fs_now() + fs_telling_gap()};
    waiters = waiter;
    peer->pins++;
    return false;
}

bool fs_lock_queue_grant(void)
{
    bool any = false;
    const int64_t now = waiters ? fs_now() : 0;
    for (struct waiter **link = &waiters, *waiter; (waiter = *link);) {
        if (!fs_buffer_is_available(FS_REPLIES) || !fs_lock_try_acquire(&waiter->request)) {
            if (now > waiter->next_telling && fs_buffer_is_available(FS_REPLIES))
                tell_of_holders(waiter, now);
            link = &waiter->next;
            continue;
        }
        fs_reply_add(waiter->peer, FS_WIRE_LATE_GRANT, waiter->token);
        fs_reply_send(waiter->peer);
        waiter->peer->pins--;
        *link = waiter->next;
        free(waiter);
        any = true;
    }
    return any;
}

bool fs_lock_queue_is_empty(void) { return !waiters; }
