/* The wire on MPI's point-to-point messages, which works wherever MPI does. A message's tag is its
 * lane, and bulk messages have two more tags. */
#include "mpi_shim/engine/wire/wire.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/layout.h"

#include <stdlib.h>
#include <string.h>

enum { RING = 4, BULK_TAG = FS_LANES };

/* Open MPI's TCP transport sends 64 KiB eagerly, headers included. */
enum { EAGER_BYTES = (64 << 10) - 256, SHORT_EAGER_BYTES = (16 << 10) + 512 };

/* A lane's posted receives. MPI fills them in the order in which they were posted, so taking them
 * in that order keeps each peer's messages in sequence. */
static struct ring {
    char *messages[RING];
    MPI_Request receives[RING]; /* except the oldest's, which is among the open requests */
    int oldest;
    bool arrived; /* the oldest has, from `peer` and with `bytes` */
    int peer, bytes;
} rings[FS_LANES];

/* What a request's completion means: a flag to set, or a buffer that is free again. */
struct owner {
    bool *done;
    struct fs_buffer *buffer;
};

/* Sends and bulk messages, and after them each lane's oldest receive. */
static struct {
    MPI_Request *requests;
    struct owner *owners;
    int count, capacity;
} open;

static fs_deliver *deliver;
static int receive_bytes;
static bool matches_first; /* FS_QUIRK_WILDCARD_RECEIVE: no receive is posted in advance */

static MPI_Request *oldest_receive(enum fs_lane lane)
{
    return &open.requests[open.count + FS_LANES - 1 - lane];
}

static void make_room(void)
{
    open.capacity += open.capacity + 16;
    open.requests = fs_realloc(open.requests, open.capacity + FS_LANES, sizeof(MPI_Request));
    open.owners = fs_realloc(open.owners, open.capacity, sizeof *open.owners);
}

static MPI_Request *track(bool *done, struct fs_buffer *buffer)
{
    if (open.count == open.capacity)
        make_room();
    MPI_Request *request = &open.requests[open.count];
    memmove(request + 1, request, FS_LANES * sizeof(MPI_Request));
    open.owners[open.count++] = (struct owner){done, buffer};
    return request;
}

static void complete(int at)
{
    if (open.owners[at].done)
        *open.owners[at].done = true;
    else
        fs_buffer_return(open.owners[at].buffer);
    open.count--;
    open.owners[at] = open.owners[open.count];
    open.requests[at] = open.requests[open.count];
    memmove(&open.requests[open.count], &open.requests[open.count + 1],
            FS_LANES * sizeof(MPI_Request));
}

static void post(enum fs_lane lane, int at)
{
    rings[lane].receives[at] = MPI_REQUEST_NULL;
    if (!matches_first)
        PMPI_Irecv(rings[lane].messages[at], receive_bytes, MPI_BYTE, MPI_ANY_SOURCE, lane,
                   fs_job.comm, &rings[lane].receives[at]);
}

static void match(enum fs_lane lane)
{
    const struct ring *ring = &rings[lane];
    if (ring->arrived || *oldest_receive(lane) != MPI_REQUEST_NULL)
        return;
    MPI_Message message;
    int found;
    PMPI_Improbe(MPI_ANY_SOURCE, lane, fs_job.comm, &found, &message, MPI_STATUS_IGNORE);
    if (found)
        PMPI_Imrecv(ring->messages[ring->oldest], receive_bytes, MPI_BYTE, &message,
                    oldest_receive(lane));
}

static struct fs_wire_sizes start(fs_deliver *handler, int64_t most)
{
    receive_bytes = (int)most;
    deliver = handler;
    matches_first = fs_has_quirk(FS_QUIRK_WILDCARD_RECEIVE);
    make_room();
    for (int lane = 0; lane < FS_LANES; lane++) {
        for (int i = 0; i < RING; i++) {
            rings[lane].messages[i] = fs_realloc(NULL, 1, most);
            post(lane, i);
        }
        *oldest_receive(lane) = rings[lane].receives[0];
    }
    const int64_t eager =
        fs_has_quirk(FS_QUIRK_SHORT_EAGER_LIMIT) ? SHORT_EAGER_BYTES : EAGER_BYTES;
    return (struct fs_wire_sizes){most, eager, fs_max(most / 2, fs_min(most, eager))};
}

/* Unlike MPI_Testsome, MPI_Testany polls the network only if it has nothing to report. So stopping
 * at the first arrival keeps every system call out of the way of acting on it. */
static bool test_requests(void)
{
    for (int lane = 0; matches_first && lane < FS_LANES; lane++)
        match(lane);
    for (bool any = false;; any = true) {
        int at, done;
        MPI_Status status;
        FS_NEXT(PMPI_Testany)(open.count + FS_LANES, open.requests, &at, &done, &status);
        if (!done || at == MPI_UNDEFINED)
            return any;
        if (at >= open.count) {
            struct ring *ring = &rings[open.count + FS_LANES - 1 - at];
            PMPI_Get_count(&status, MPI_BYTE, &ring->bytes);
            ring->peer = status.MPI_SOURCE;
            ring->arrived = true;
            return true;
        }
        complete(at);
    }
}

static void offer_oldest(enum fs_lane lane)
{
    struct ring *ring = &rings[lane];
    const struct fs_message message = {ring->messages[ring->oldest], .head_bytes = ring->bytes};
    if (!ring->arrived || !deliver(lane, ring->peer, &message))
        return;
    ring->arrived = false;
    post(lane, ring->oldest);
    ring->oldest = (ring->oldest + 1) % RING;
    *oldest_receive(lane) = ring->receives[ring->oldest];
}

static bool progress(void)
{
    const bool any = test_requests();
    offer_oldest(FS_REPLIES);
    offer_oldest(FS_BATCHES);
    return any;
}

static void stop(void)
{
    while (open.count > 0)
        test_requests();
    for (int lane = 0; lane < FS_LANES; lane++) {
        struct ring *ring = &rings[lane];
        ring->receives[ring->oldest] = *oldest_receive(lane);
        for (int i = 0; i < RING; i++) {
            if (ring->receives[i] != MPI_REQUEST_NULL)
                PMPI_Cancel(&ring->receives[i]);
            FS_NEXT(PMPI_Wait)(&ring->receives[i], MPI_STATUS_IGNORE);
            free(ring->messages[i]);
        }
        *ring = (struct ring){0};
    }
    free(open.requests);
    free(open.owners);
    open = (__typeof__(open)){0};
}

static void send_buffer(struct fs_buffer *buffer)
{
    PMPI_Isend(buffer->data, (int)buffer->used, MPI_BYTE, buffer->peer, buffer->lane, fs_job.comm,
               track(NULL, buffer));
}

static void bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done)
{
    *done = false;
    PMPI_Isend(memory, bytes, MPI_BYTE, peer, BULK_TAG + (int)lane, fs_job.comm, track(done, NULL));
}

static void bulk_receive(enum fs_lane lane, int peer, void *memory, int bytes, bool *done)
{
    *done = false;
    PMPI_Irecv(memory, bytes, MPI_BYTE, peer, BULK_TAG + (int)lane, fs_job.comm, track(done, NULL));
}

const struct fs_wire fs_mpi_wire = {.name = "mpi",
                                    .setting = FS_WIRE_MPI,
                                    .title = "MPI messages",
                                    .start = start,
                                    .stop = stop,
                                    .progress = progress,
                                    .send = send_buffer,
                                    .bulk_send = bulk_send,
                                    .bulk_receive = bulk_receive};
