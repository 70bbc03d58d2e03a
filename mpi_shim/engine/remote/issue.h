/* Putting something into a peer's stream, for stream.c and stream_sync.c. Whatever is issued
 * between fs_issue_begin and the release of the stream lock is consecutive there. */
#ifndef FARSIDE_ENGINE_REMOTE_ISSUE_H
#define FARSIDE_ENGINE_REMOTE_ISSUE_H

#include "mpi_shim/engine/memory/engine_window.h"
#include "mpi_shim/engine/remote/completion.h"
#include "mpi_shim/engine/remote/driver.h"
#include "mpi_shim/engine/remote/pending.h"
#include "mpi_shim/engine/remote/send.h"

extern _Atomic fs_ticket fs_last_ticket;

/* Issuers wait while the descriptions of unfinished transfers take more than this. */
enum { FS_MOST_PENDING_BYTES = 8 << 20 };

static inline bool fs_issue_has_room(void) { return fs_pending_bytes < FS_MOST_PENDING_BYTES; }

/* The rare part of fs_issue_begin. It may release the lock for a while. */
struct fs_peer *fs_issue_prepare(struct fs_window *window, int rank);

/* Takes the stream lock. What follows reaches the member after it has passed the last fence. */
static inline struct fs_peer *fs_issue_begin(struct fs_window *window, int rank)
{
    fs_driver_lock();
    struct fs_peer *peer = fs_peer_if_known(fs_member_peer(window, rank));
    if (!peer || !fs_issue_has_room() || fs_engine_window(window)->ungated)
        peer = fs_issue_prepare(window, rank);
    peer->window = window->number;
    return peer;
}

/* Only the lock's holder writes it, so this needs no atomic addition. */
static inline fs_ticket fs_issue_ticket(void)
{
    const fs_ticket ticket = atomic_load_explicit(&fs_last_ticket, memory_order_relaxed) + 1;
    atomic_store_explicit(&fs_last_ticket, ticket, memory_order_relaxed);
    return ticket;
}

/* A ticket that a flush has to see acknowledged. */
static inline fs_ticket fs_issue_owed(struct fs_peer *peer, enum fs_action action)
{
    const fs_ticket ticket = fs_issue_ticket();
    fs_completion_owe(peer, ticket);
    peer->action = action;
    return ticket;
}

/* These two return FS_DONE if the caller's memory is already free again. */
static inline fs_ticket fs_issue_transfer(struct fs_peer *peer, struct fs_window *window,
                                          const struct fs_transfer *transfer, unsigned ways,
                                          int flags)
{
    const fs_ticket ticket = fs_issue_owed(peer, transfer->action);
    return fs_send_transfer(peer, window, transfer, ticket, ways, flags) ? FS_DONE : ticket;
}

fs_ticket fs_issue_record(struct fs_peer *peer, const struct fs_window *window, int rank,
                          struct fs_wire_record record);

/* Sends all that has been issued, as far as the credit goes. */
static inline void fs_issue_send(struct fs_peer *peer)
{
    peer->to_send = peer->issued;
    fs_send_advance(peer);
}

/* Releases the lock. */
static inline void fs_issue_end(struct fs_peer *peer, bool send_now)
{
    if (send_now)
        fs_issue_send(peer);
    fs_driver_unlock_and_leave();
}

/* For any wait on the peer whose number the argument points to. */
fs_explainer fs_issue_explain;

#endif
