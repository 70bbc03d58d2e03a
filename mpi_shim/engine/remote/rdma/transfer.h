/* The origin's side of transfers that go by an adapter's own reads and writes. Those have no order
 * with batches, so a peer's stream uses one way at a time, and completes it before it changes over.
 * Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_RDMA_TRANSFER_H
#define FARSIDE_ENGINE_REMOTE_RDMA_TRANSFER_H

#include "mpi_shim/engine/remote/rdma/keys.h"
#include "strided/cursor.h"

/* The keys of the adjacent pieces of a window that a transfer spans. */
struct fs_rdma_span {
    int count;
    struct fs_rdma_key *keys[16];
};

struct fs_rdma_transfer {
    STAILQ_ENTRY(fs_rdma_transfer) link;
    fs_ticket ticket;
    bool is_put;
    bool is_copied; /* its source, so the caller takes it to be locally complete */
    bool is_started, is_posted;
    int64_t low, high; /* the bounds of its addresses at the target */
    int64_t held;
    struct fs_rdma_span span;
    struct fs_rdma_pending pending;
    struct fs_cursor target, local;
    struct fs_layout target_layout, local_layout;
    fs_offset lists[];
};

/* Null if `ways` or the lack of a key rules the adapter out. Then a request for its key may have
 * been added to the peer's open batch. Only for a wire with fs_rdma. */
struct fs_rdma_transfer *fs_rdma_plan(struct fs_peer *peer, struct fs_window *window,
                                      const struct fs_transfer *transfer, unsigned ways);

/* Posts as much as can be. Returns false if it has to be called again. */
bool fs_rdma_post(struct fs_peer *peer, struct fs_rdma_transfer *transfer);
/* Acknowledges and frees the transfers that have ended. Returns whether there were any. */
bool fs_rdma_retire(struct fs_peer *peer);

static inline bool fs_rdma_is_idle(const struct fs_peer *peer)
{
    return STAILQ_EMPTY(&peer->in_flight);
}

#endif
