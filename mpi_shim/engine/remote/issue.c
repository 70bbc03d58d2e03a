/* Keeps an issuer waiting while too much is queued, and puts in the gates of fences. */
#include "mpi_shim/engine/remote/issue.h"

#include "mpi_shim/engine/remote/idle_peers.h"

#include <limits.h>

_Atomic fs_ticket fs_last_ticket;

static bool has_drained(void *unused)
{
    (void)unused;
    return fs_issue_has_room();
}

void fs_issue_explain(void *id, struct fs_explanation *explanation)
{
    fs_driver_lock();
    const struct fs_peer *peer = fs_peer_if_known(*(int *)id);
    if (peer && peer->is_held) {
        explanation->need = FS_NEEDS_SIGNALS;
        fs_peer_set_add(&explanation->peers, peer->id);
    }
    fs_driver_unlock();
}

fs_ticket fs_issue_record(struct fs_peer *peer, const struct fs_window *window, int rank,
                          struct fs_wire_record record)
{
    const fs_ticket ticket = fs_issue_ticket();
    record.window_id = fs_member_window_id(window, rank);
    return fs_send_record(peer, &record, ticket) ? FS_DONE : ticket;
}

static void follow_fence(struct fs_peer *peer, struct fs_engine_window *window, unsigned rank)
{
    const unsigned bit = 1U << rank % CHAR_BIT;
    if (!(window->ungated[rank / CHAR_BIT] & bit))
        return;
    window->ungated[rank / CHAR_BIT] &= ~bit;
    fs_issue_record(
        peer, &window->common, (int)rank,
        (struct fs_wire_record){FS_WIRE_GATE, FS_GATE_FENCE, .run = window->control->fences});
}

struct fs_peer *fs_issue_prepare(struct fs_window *window, int rank)
{
    const int id = fs_member_peer(window, rank);
    if (!fs_issue_has_room()) {
        fs_driver_unlock();
        fs_await_explained(has_drained, fs_issue_explain, &(int){id},
                           fs_waiting_for(FS_WAIT_CREDIT, id, window->number));
        fs_driver_lock();
    }
    if (!fs_peer_if_known(id))
        fs_idle_peers_drop(1);
    struct fs_peer *peer = fs_peer(id);
    if (fs_engine_window(window)->ungated)
        follow_fence(peer, fs_engine_window(window), rank);
    return peer;
}
