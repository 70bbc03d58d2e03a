/* What this rank knows of its traffic with one peer. It appears on first use, and is guarded by
 * the stream lock. It may be dropped whenever that is free, unless it is pinned or has traffic. */
#ifndef FARSIDE_ENGINE_REMOTE_PEER_H
#define FARSIDE_ENGINE_REMOTE_PEER_H

#include "mpi_shim/engine/remote/format.h"
#include "mpi_shim/engine/wire/wire.h"

#include <sys/queue.h>

/* The ways in which route.c lets a transfer reach a peer. Of a set of these, the stream takes the
 * last that is available. The adapter is available once the peer has given its RDMA key. */
enum fs_way {
    FS_BY_BATCHES = 0, /* always allowed */
    FS_BY_BULK = 1,
    FS_BY_IDLE_ADAPTER = 2, /* only if the transfer can start there at once */
    FS_BY_ADAPTER = 4,
    FS_ASK_FOR_KEY = 8, /* if the key is missing, so that later transfers have it */
};

/* Hears of each part of a get's result once that is in place. `data` is null for a part that was
 * not sent. It is called under the stream lock, by whichever thread polls. */
struct fs_arrival {
    void (*take)(struct fs_arrival *arrival, const char *data, int64_t bytes, bool is_last);
    int64_t held; /* the memory that it keeps until then */
};

struct fs_peer {
    int id;
    int pins; /* pointers to it that are kept elsewhere */
    TAILQ_ENTRY(fs_peer) age_link;

    /* As origin. A transfer is queued until it has credit, is then encoded into the open batch,
     * sent, and at last acknowledged. A fetch also awaits its results. */
    STAILQ_HEAD(, fs_outgoing) queue;
    STAILQ_HEAD(, fs_fetch) fetches;
    LIST_HEAD(, fs_lock_wait) lock_waits;
    struct fs_buffer *batch;
    int64_t batch_opened, batch_results; /* when, and the bytes that it asks for */
    int64_t batch_room;
    fs_ticket issued, encoded, sent;
    fs_ticket to_flush;         /* the last that a flush must see acknowledged */
    fs_ticket to_send, to_ask;  /* what someone wants sent, or acknowledged, without delay */
    int64_t charge, loan_ended; /* the second is the charge when it last gave up any loan */
    bool has_loan;
    struct fs_wire_header asked, acknowledged;
    int window; /* of the last issue, with `action`, to explain a wait */
    enum fs_action action;
    LIST_ENTRY(fs_peer) sending_link, dirty_link;
    bool sending; /* on the list of peers with something queued or unsent */
    bool dirty;   /* on the list of peers that a flush may have to wait for */
    /* Transfers that the adapter is carrying. While there are any, no batch is under way. */
    STAILQ_HEAD(, fs_rdma_transfer) in_flight;
    struct fs_rdma_key *last_key;
    struct fs_engine_window *key_wanted_for; /* one request at a time */
    bool key_revoked; /* since that request, so its answer may be out of date */
    bool is_held;     /* as FS_WIRE_HELD has said */

    /* As target. */
    struct fs_buffer *reply;
    struct fs_wire_header applied;
    bool is_borrower, lock_deferred;
    struct fs_held_stream *held; /* null unless its batches wait at a gate */
    /* While a bulk message is under way: the batch that it completes. */
    bool in_bulk, bulk_done;
    struct fs_wire_header bulk_batch;
    LIST_ENTRY(fs_peer) bulk_link;
};

void fs_peers_start(int count);
void fs_peers_stop(void);
struct fs_peer *fs_peer(int id);

extern struct fs_peer *_Atomic *fs_peers __attribute__((visibility("hidden")));

/* Null if there has been no traffic. This one needs no lock. */
static inline struct fs_peer *fs_peer_if_known(int id) { return fs_peers[id]; }

int fs_peers_count(void);
/* Each in turn, the oldest first. Null if there is none. */
struct fs_peer *fs_peers_rotate(void);
/* For a peer that is on no other list, and has acknowledged everything. */
void fs_peer_free(struct fs_peer *peer);

#endif
