/* The table of peers, by rank. */
#include "mpi_shim/engine/remote/peer.h"

#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

static struct fs_peer *_Atomic *peers;
static int peer_count;

void fs_peers_start(int count)
{
    peers = fs_calloc(count, sizeof *peers);
    peer_count = count;
}

void fs_peers_stop(void)
{
    for (int id = 0; id < peer_count; id++)
        free(peers[id]);
    free((void *)peers);
}

struct fs_peer *fs_peer_if_known(int id) { return peers[id]; }

struct fs_peer *fs_peer(int id)
{
    struct fs_peer *peer = peers[id];
    if (!peer) {
        peer = fs_calloc(1, sizeof *peer);
        peer->id = id;
        fs_debug(REMOTE, "first traffic with peer %d", id);
        STAILQ_INIT(&peer->queue);
        STAILQ_INIT(&peer->fetches);
        STAILQ_INIT(&peer->in_flight);
        peers[id] = peer;
    }
    return peer;
}
