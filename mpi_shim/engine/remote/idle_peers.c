/* Either end may drop its state without telling the other; see fs_credit_acknowledge. */
#include "mpi_shim/engine/remote/idle_peers.h"

#include "mpi_shim/engine/remote/completion.h"
#include "mpi_shim/engine/remote/send.h"
#include "mpi_shim/runtime/settings.h"

static bool has_traffic(const struct fs_peer *peer)
{
    return peer->pins > 0 || peer->sending || !STAILQ_EMPTY(&peer->fetches) ||
           !LIST_EMPTY(&peer->lock_waits) || peer->key_wanted_for ||
           peer->acknowledged.charge < peer->asked.charge || peer->reply || peer->in_bulk ||
           peer->is_borrower || peer->lock_deferred || peer->held;
}

void fs_idle_peers_drop(int messages)
{
    enum { LOOKS = 3 };
    for (int left = LOOKS * messages; left > 0 && fs_peers_count() > fs_settings.idle_peers;
         left--) {
        struct fs_peer *peer = fs_peers_rotate();
        if (has_traffic(peer))
            continue;
        if (peer->acknowledged.charge == peer->charge) {
            fs_completion_forget(peer);
            fs_peer_free(peer);
        } else {
            /* Nobody has wanted its last batches acknowledged, so far. */
            peer->to_ask = peer->issued;
            fs_send_advance(peer);
        }
    }
}
