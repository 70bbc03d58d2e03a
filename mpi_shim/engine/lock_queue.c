#include "mpi_shim/engine/lock_queue.h"

#include "mpi_shim/engine/reply.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

static struct waiter {
    struct waiter *next;
    struct fs_peer *peer;
    struct fs_turn turn;
    uint32_t token;
} * waiters;

bool fs_lock_queue_join(struct fs_peer *peer, struct fs_control *control, enum fs_lock_mode mode,
                        uint32_t token)
{
    struct fs_turn turn = fs_lock_request(control, mode);
    if (fs_lock_take(&turn)) {
        fs_reply_add(peer, FS_WIRE_GRANT, token);
        return true;
    }
    struct waiter *waiter = fs_calloc(1, sizeof *waiter);
    *waiter = (struct waiter){waiters, peer, turn, token};
    waiters = waiter;
    return false;
}

bool fs_lock_queue_grant(void)
{
    bool any = false;
    for (struct waiter **link = &waiters, *waiter; (waiter = *link);) {
        if (!fs_channel_has_room(FS_REPLIES) || !fs_lock_take(&waiter->turn)) {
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
