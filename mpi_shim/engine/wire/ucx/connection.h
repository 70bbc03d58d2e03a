/* The peers' addresses, and a connection to each peer that there has been traffic with. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_CONNECTION_H
#define FARSIDE_ENGINE_WIRE_UCX_CONNECTION_H

#include "mpi_shim/engine/wire/ucx/worker.h"

#include <sys/queue.h>

/* The active message's header. UCX does not promise to keep messages in order, so they are
 * numbered. */
struct fs_ucx_envelope {
    uint64_t cookie; /* the job's */
    uint32_t peer : 31, lane : 1;
    uint32_t sequence;
};

struct fs_ucx_lane {
    uint32_t sent, taken;
    struct fs_ucx_arrival *held, *last_held; /* those that could not be taken yet, in order */
};

struct fs_ucx_connection {
    int peer;
    ucp_ep_h endpoint; /* null until it is needed */
    struct fs_ucx_lane lanes[FS_LANES];
    LIST_ENTRY(fs_ucx_connection) holding_link;
    bool holding;
    /* Until a first message has left: */
    LIST_ENTRY(fs_ucx_connection) unproven_link;
    int64_t unproven_since; /* 0 after that */
};

/* What it means when a connection fails. */
extern enum fs_ucx_phase {
    FS_UCX_TRYING,  /* the wire cannot be used; see fs_ucx_failure */
    FS_UCX_RUNNING, /* the job is over */
    FS_UCX_CLOSING, /* nothing */
} fs_ucx_phase;

void fs_ucx_connections_start(enum fs_network network);
/* Closes them all, and forgets the addresses. */
void fs_ucx_connections_stop(void);

/* Keeps a copy, unless the peer's address is known already. */
void fs_ucx_add_address(int peer, const void *address, size_t bytes);
bool fs_ucx_has_address(int peer);

struct fs_ucx_connection *fs_ucx_connection(int peer);
/* Starts to connect, unless that has been done. Null if it failed. Not for UCX's callbacks. */
ucp_ep_h fs_ucx_connect(struct fs_ucx_connection *connection);
void fs_ucx_connection_works(struct fs_ucx_connection *connection);
/* Warns of connections that are taking too long. The kernel gives up only after minutes. */
void fs_ucx_connections_check(void);
void fs_ucx_connection_failed(int peer, ucs_status_t status);

#endif
