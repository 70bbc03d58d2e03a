#include "mpi_shim/engine/channel.h"

#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/layout.h"

#include <stdlib.h>
#include <string.h>

enum { RING = 4, LANE_BYTES = 16 << 20, MOST_BUFFERS = 256, BULK_TAG = FS_LANES };

/* Open MPI's TCP transport says 64 KiB, headers included. MPICH over UCX is measured: two messages
 * of this size are faster than one of twice the size. */
#ifdef OPEN_MPI
enum { EAGER_BYTES = (64 << 10) - 256 };
#else
enum { EAGER_BYTES = (16 << 10) + 512 };
#endif

int64_t fs_buffer_bytes, fs_eager_bytes;
struct fs_sent fs_channel_sent;

/* MPI fills receives in the order they were posted, so taking them in that order keeps each
 * peer's messages in sequence. */
static struct lane {
    struct fs_buffer *ring[RING], *spare;
    MPI_Request receives[RING]; /* but for the oldest, which is among the open requests */
    int oldest, taken;
} lanes[FS_LANES];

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

static void untrack(int at)
{
    open.count--;
    open.owners[at] = open.owners[open.count];
    open.requests[at] = open.requests[open.count];
    memmove(&open.requests[open.count], &open.requests[open.count + 1],
            FS_LANES * sizeof(MPI_Request));
}

static struct fs_buffer *new_buffer(enum fs_lane lane)
{
    void *memory;
    if (posix_memalign(&memory, _Alignof(struct fs_buffer),
                       sizeof(struct fs_buffer) + fs_buffer_bytes) != 0)
        fs_die(
            "out of memory for a message buffer; raise `ulimit -v` or lower FARSIDE_BUFFER_SIZE");
    struct fs_buffer *buffer = memory;
    buffer->lane = lane;
    return buffer;
}

static void post(enum fs_lane lane, int at)
{
    struct fs_buffer *buffer = lanes[lane].ring[at];
    buffer->arrived = false;
    lanes[lane].receives[at] = MPI_REQUEST_NULL;
    if (!FS_MATCH_FIRST)
        PMPI_Irecv(buffer->data, (int)fs_buffer_bytes, MPI_BYTE, MPI_ANY_SOURCE, lane, fs_job.comm,
                   &lanes[lane].receives[at]);
}

static void match(enum fs_lane lane)
{
    struct fs_buffer *buffer = lanes[lane].ring[lanes[lane].oldest];
    if (buffer->arrived || *oldest_receive(lane) != MPI_REQUEST_NULL)
        return;
    MPI_Message message;
    int found;
    PMPI_Improbe(MPI_ANY_SOURCE, lane, fs_job.comm, &found, &message, MPI_STATUS_IGNORE);
    if (found)
        PMPI_Imrecv(buffer->data, (int)fs_buffer_bytes, MPI_BYTE, &message, oldest_receive(lane));
}

void fs_channel_start(void)
{
    fs_buffer_bytes = fs_settings.buffer_size & ~INT64_C(7);
    fs_eager_bytes = fs_min(fs_buffer_bytes, EAGER_BYTES);
    make_room();
    for (int lane = 0; lane < FS_LANES; lane++) {
        for (int i = 0; i < RING; i++) {
            lanes[lane].ring[i] = new_buffer(lane);
            post(lane, i);
        }
        *oldest_receive(lane) = lanes[lane].receives[0];
    }
}

static void complete(const struct owner *owner)
{
    if (owner->done) {
        *owner->done = true;
        return;
    }
    struct lane *lane = &lanes[owner->buffer->lane];
    owner->buffer->next = lane->spare;
    lane->spare = owner->buffer;
    lane->taken--;
}

/* Unlike MPI_Testsome, MPI_Testany polls the network only if it has nothing to report. So stopping
 * at the first arrival keeps every system call out of the way of acting on it. */
bool fs_channel_test(void)
{
    for (int lane = 0; FS_MATCH_FIRST && lane < FS_LANES; lane++)
        match(lane);
    for (bool any = false;; any = true) {
        int at, done, bytes;
        MPI_Status status;
        FS_NEXT(PMPI_Testany)(open.count + FS_LANES, open.requests, &at, &done, &status);
        if (!done || at == MPI_UNDEFINED)
            return any;
        if (at >= open.count) {
            const struct lane *lane = &lanes[open.count + FS_LANES - 1 - at];
            struct fs_buffer *buffer = lane->ring[lane->oldest];
            PMPI_Get_count(&status, MPI_BYTE, &bytes);
            buffer->peer = status.MPI_SOURCE;
            buffer->used = bytes;
            buffer->arrived = true;
            return true;
        }
        complete(&open.owners[at]);
        untrack(at);
    }
}

void fs_channel_stop(void)
{
    while (open.count > 0)
        fs_channel_test();
    for (int lane = 0; lane < FS_LANES; lane++) {
        lanes[lane].receives[lanes[lane].oldest] = *oldest_receive(lane);
        for (MPI_Request *receive = lanes[lane].receives; receive < lanes[lane].receives + RING;
             receive++) {
            if (*receive != MPI_REQUEST_NULL)
                PMPI_Cancel(receive);
            FS_NEXT(PMPI_Wait)(receive, MPI_STATUS_IGNORE);
        }
    }
    for (struct lane *lane = lanes; lane < lanes + FS_LANES; lane++) {
        for (int i = 0; i < RING; i++)
            free(lane->ring[i]);
        for (struct fs_buffer *buffer; (buffer = lane->spare); free(buffer))
            lane->spare = buffer->next;
        *lane = (struct lane){0};
    }
    free(open.requests);
    free(open.owners);
    open = (__typeof__(open)){0};
}

bool fs_channel_has_room(enum fs_lane lane)
{
    return lanes[lane].taken < MOST_BUFFERS && lanes[lane].taken * fs_buffer_bytes < LANE_BYTES;
}

struct fs_buffer *fs_channel_take(enum fs_lane lane, int peer)
{
    struct fs_buffer *buffer = lanes[lane].spare;
    if (buffer)
        lanes[lane].spare = buffer->next;
    else
        buffer = new_buffer(lane);
    lanes[lane].taken++;
    buffer->peer = peer;
    buffer->used = 0;
    return buffer;
}

static void start_send(const void *memory, int bytes, int peer, int tag, MPI_Request *request)
{
    PMPI_Isend(memory, bytes, MPI_BYTE, peer, tag, fs_job.comm, request);
    fs_channel_sent.messages++;
    fs_channel_sent.bytes += bytes;
}

void fs_channel_send(struct fs_buffer *buffer)
{
    start_send(buffer->data, (int)buffer->used, buffer->peer, buffer->lane, track(NULL, buffer));
}

struct fs_buffer *fs_channel_arrival(enum fs_lane lane)
{
    struct fs_buffer *oldest = lanes[lane].ring[lanes[lane].oldest];
    return oldest->arrived ? oldest : NULL;
}

void fs_channel_consume(enum fs_lane lane)
{
    post(lane, lanes[lane].oldest);
    lanes[lane].oldest = (lanes[lane].oldest + 1) % RING;
    *oldest_receive(lane) = lanes[lane].receives[lanes[lane].oldest];
}

void fs_channel_bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done)
{
    *done = false;
    start_send(memory, bytes, peer, BULK_TAG + (int)lane, track(done, NULL));
}

void fs_channel_bulk_receive(enum fs_lane lane, int peer, void *memory, int bytes, bool *done)
{
    *done = false;
    PMPI_Irecv(memory, bytes, MPI_BYTE, peer, BULK_TAG + (int)lane, fs_job.comm, track(done, NULL));
}
