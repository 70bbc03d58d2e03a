/* The table of peers, by rank. */
#include "mpi_shim/engine/remote/peer.h"

#include "mpi_shim/engine/remote/pending.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

_Atomic int64_t fs_pending_bytes;
struct fs_peer *_Atomic *fs_peers;

static TAILQ_HEAD(, fs_peer) by_age = TAILQ_HEAD_INITIALIZER(by_age);
static int known;
/* A peer may still repeat the charge from before its state here was dropped. So new state starts
 * from the highest that has been. */
static int64_t dropped_charge;

void fs_peers_start(int count)
{
    fs_peers = fs_calloc(count, sizeof *fs_peers);
    dropped_charge = 0;
}

void fs_peer_free(struct fs_peer *peer)
{
    dropped_charge = fs_max(dropped_charge, peer->charge);
    fs_peers[peer->id] = NULL;
    TAILQ_REMOVE(&by_age, peer, age_link);
    known--;
    free(peer);
}

void fs_peers_stop(void)
{
    for (struct fs_peer *peer = TAILQ_FIRST(&by_age), *next; peer; peer = next) {
        next = TAILQ_NEXT(peer, age_link);
        fs_peer_free(peer);
    }
    free((void *)fs_peers);
}

int fs_peers_count(void) { return known; }

struct fs_peer *fs_peers_rotate(void)
{
    struct fs_peer *peer = TAILQ_FIRST(&by_age);
    if (peer) {
        TAILQ_REMOVE(&by_age, peer, age_link);
        TAILQ_INSERT_TAIL(&by_age, peer, age_link);
    }
    return peer;
}

struct fs_peer *fs_peer(int id)
{
    struct fs_peer *peer = fs_peers[id];
    if (!peer) {
        peer = fs_calloc(1, sizeof *peer);
        peer->id = id;
        fs_debug(REMOTE, "first traffic with peer %d", id);
        STAILQ_INIT(&peer->queue);
        STAILQ_INIT(&peer->fetches);
        STAILQ_INIT(&peer->in_flight);
        peer->charge = peer->loan_ended = dropped_charge;
        peer->asked.charge = peer->acknowledged.charge = dropped_charge;
        TAILQ_INSERT_TAIL(&by_age, peer, age_link);
        known++;
        fs_peers[id] = peer;
    }
    return peer;
}
