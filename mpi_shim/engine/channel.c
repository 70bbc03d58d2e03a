#include "mpi_shim/engine/channel.h"

#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/layout.h"

#include <stdlib.h>

enum { RING = 4, LANE_BYTES = 16 << 20, MOST_BUFFERS = 256, BULK_TAG = FS_LANES };

/* Open MPI's TCP transport says 64 KiB, headers included. MPICH over UCX is measured: two messages
 * of this size are faster than one of twice the size. */
#ifdef OPEN_MPI
enum { EAGER_BYTES = (64 << 10) - 256 };
#else
enum { EAGER_BYTES = (16 << 10) + 512 };
#endif

int64_t fs_buffer_bytes, fs_eager_bytes;

/* MPI fills receives in the order they were posted, so taking them in that order keeps each
 * peer's messages in sequence. */
static struct lane {
    struct fs_buffer *ring[RING], *spare;
    int oldest, taken;
} lanes[FS_LANES];

/* What a request's completion means: a flag to set, or a buffer that is now full or free. */
struct owner {
    bool *done;
    struct fs_buffer *buffer;
};

static struct {
    MPI_Request *requests;
    struct owner *owners;
    MPI_Status *statuses;
    int *completed;
    int count, capacity;
} open;

static MPI_Request *track(bool *done, struct fs_buffer *buffer)
{
    if (open.count == open.capacity) {
        open.capacity += open.capacity + 16;
        open.requests = fs_realloc(open.requests, open.capacity, sizeof(MPI_Request));
        open.owners = fs_realloc(open.owners, open.capacity, sizeof *open.owners);
        open.statuses = fs_realloc(open.statuses, open.capacity, sizeof *open.statuses);
        open.completed = fs_realloc(open.completed, open.capacity, sizeof *open.completed);
    }
    open.owners[open.count] = (struct owner){done, buffer};
    return &open.requests[open.count++];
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

static void post(struct fs_buffer *buffer)
{
    buffer->arrived = false;
    PMPI_Irecv(buffer->data, (int)fs_buffer_bytes, MPI_BYTE, MPI_ANY_SOURCE, buffer->lane,
               fs_job.comm, track(&buffer->arrived, buffer));
}

void fs_channel_start(void)
{
    fs_buffer_bytes = fs_settings.buffer_size & ~INT64_C(7);
    fs_eager_bytes = fs_min(fs_buffer_bytes, EAGER_BYTES);
    for (int lane = 0; lane < FS_LANES; lane++)
        for (int i = 0; i < RING; i++)
            post(lanes[lane].ring[i] = new_buffer(lane));
}

static void complete(const struct owner *owner, const MPI_Status *status)
{
    struct fs_buffer *buffer = owner->buffer;
    if (owner->done)
        *owner->done = true;
    if (buffer && owner->done) {
        int bytes;
        PMPI_Get_count(status, MPI_BYTE, &bytes);
        buffer->peer = status->MPI_SOURCE;
        buffer->used = bytes;
    } else if (buffer) {
        struct lane *lane = &lanes[buffer->lane];
        buffer->next = lane->spare;
        lane->spare = buffer;
        lane->taken--;
    }
}

bool fs_channel_test(void)
{
    int count = 0, kept = 0;
    if (open.count > 0)
        FS_NEXT(PMPI_Testsome)(open.count, open.requests, &count, open.completed, open.statuses);
    if (count <= 0)
        return false;
    for (int i = 0; i < count; i++)
        complete(&open.owners[open.completed[i]], &open.statuses[i]);
    for (int i = 0; i < open.count; i++) {
        if (open.requests[i] != MPI_REQUEST_NULL) {
            open.requests[kept] = open.requests[i];
            open.owners[kept++] = open.owners[i];
        }
    }
    open.count = kept;
    return true;
}

void fs_channel_stop(void)
{
    for (int i = 0; i < open.count; i++)
        if (open.owners[i].done)
            PMPI_Cancel(&open.requests[i]);
    while (open.count > 0)
        fs_channel_test();
    for (struct lane *lane = lanes; lane < lanes + FS_LANES; lane++) {
        for (int i = 0; i < RING; i++)
            free(lane->ring[i]);
        for (struct fs_buffer *buffer; (buffer = lane->spare); free(buffer))
            lane->spare = buffer->next;
        *lane = (struct lane){0};
    }
    free(open.requests);
    free(open.owners);
    free(open.statuses);
    free(open.completed);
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

void fs_channel_send(struct fs_buffer *buffer)
{
    PMPI_Isend(buffer->data, (int)buffer->used, MPI_BYTE, buffer->peer, buffer->lane, fs_job.comm,
               track(NULL, buffer));
}

struct fs_buffer *fs_channel_arrival(enum fs_lane lane)
{
    struct fs_buffer *oldest = lanes[lane].ring[lanes[lane].oldest];
    return oldest->arrived ? oldest : NULL;
}

void fs_channel_consume(enum fs_lane lane)
{
    post(lanes[lane].ring[lanes[lane].oldest]);
    lanes[lane].oldest = (lanes[lane].oldest + 1) % RING;
}

void fs_channel_bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done)
{
    *done = false;
    PMPI_Isend(memory, bytes, MPI_BYTE, peer, BULK_TAG + (int)lane, fs_job.comm, track(done, NULL));
}

void fs_channel_bulk_receive(enum fs_lane lane, int peer, void *memory, int bytes, bool *done)
{
    *done = false;
    PMPI_Irecv(memory, bytes, MPI_BYTE, peer, BULK_TAG + (int)lane, fs_job.comm, track(done, NULL));
}
