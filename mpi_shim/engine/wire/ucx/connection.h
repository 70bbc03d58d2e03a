/* A connection to each peer that there has been traffic with. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_CONNECTION_H
#define FARSIDE_ENGINE_WIRE_UCX_CONNECTION_H

#include "mpi_shim/engine/wire/ucx/addresses.h"
#include "mpi_shim/engine/wire/ucx/worker.h"
#include "mpi_shim/runtime/job.h"

#include <string.h>
#include <sys/queue.h>

/* The active message's header. UCX does not promise to keep messages in order, so they are
 * numbered. */
struct fs_ucx_envelope {
    uint64_t cookie; /* the job's */
    uint32_t peer : 31, lane : 1;
    uint32_t sequence;
};

/* False if the header is not from a rank of this job. */
static inline bool fs_ucx_read_envelope(const void *header, size_t bytes,
                                        struct fs_ucx_envelope *envelope)
{
    if (bytes < sizeof *envelope)
        return false;
    memcpy(envelope, header, sizeof *envelope);
    return envelope->cookie == fs_job.cookie && envelope->peer < fs_job.size &&
           fs_ucx_address(envelope->peer);
}

struct fs_ucx_lane {
    uint32_t sent, taken;
    struct fs_ucx_arrival *held, *last_held; /* those that could not be taken yet, in order */
};

struct fs_ucx_connection {
    int peer;
    ucp_ep_h endpoint; /* null until it is needed */
    int unsent;        /* sends that have not ended */
    struct fs_ucx_lane lanes[FS_LANES];
    LIST_ENTRY(fs_ucx_connection) holding_link;
    bool holding;
    /* Until a first message has left: */
    LIST_ENTRY(fs_ucx_connection) unproven_link;
    int64_t unproven_since; /* 0 after that */
    TAILQ_ENTRY(fs_ucx_connection) open_link;

    /* For closing it when it is idle; see idle.c. */
    ucp_ep_h retired;     /* an endpoint that takes no more messages, or null */
    uint32_t said, heard; /* the numbers of the last notices */
    struct fs_ucx_envelope notice;
    LIST_ENTRY(fs_ucx_connection) closing_link;
    bool is_closing;
};

/* The endpoints that take messages. */
extern int fs_ucx_open_count;

/* What it means when a connection fails. */
extern enum fs_ucx_phase {
    FS_UCX_TRYING,  /* the wire cannot be used; see fs_ucx_failure */
    FS_UCX_RUNNING, /* the job is over */
    FS_UCX_CLOSING, /* nothing */
} fs_ucx_phase;

void fs_ucx_connections_start(enum fs_network network);
/* Closes them all, and forgets the addresses. */
void fs_ucx_connections_stop(void);

struct fs_ucx_connection *fs_ucx_connection(int peer);
/* Starts to connect, unless that has been done. Null if it failed. Not for UCX's callbacks. */
ucp_ep_h fs_ucx_connect(struct fs_ucx_connection *connection);
/* Each connection that has an endpoint in turn, the oldest first. There must be one. */
struct fs_ucx_connection *fs_ucx_rotate_open(void);
void fs_ucx_retire_endpoint(struct fs_ucx_connection *connection);
void fs_ucx_close_retired(struct fs_ucx_connection *connection);

void fs_ucx_connection_works(struct fs_ucx_connection *connection);
/* Warns of connections that are taking too long. The kernel gives up only after minutes. */
void fs_ucx_connections_check(void);
void fs_ucx_connection_failed(int peer, ucs_status_t status);

#endif
