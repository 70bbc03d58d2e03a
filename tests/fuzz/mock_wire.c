/* A wire that keeps what is sent, with the buffers that go with it. */
#include "tests/fuzz/mock_wire.h"

#include "mpi_shim/runtime/lock_order.h"
#include "mpi_shim/runtime/settings.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int64_t fs_buffer_bytes;
bool mock_has_room = true;
int mock_buffers_out;

static struct fs_buffer *first_sent, *last_sent;

bool fs_buffer_is_available(enum fs_lane lane)
{
    (void)lane;
    return mock_has_room;
}

struct fs_buffer *fs_buffer_take(enum fs_lane lane, int peer)
{
    struct fs_buffer *buffer;
    const size_t size = sizeof *buffer + fs_buffer_bytes;
    assert(posix_memalign((void **)&buffer, _Alignof(struct fs_buffer), size) == 0);
    memset(buffer, 0, size);
    buffer->lane = lane;
    buffer->peer = peer;
    mock_buffers_out++;
    return buffer;
}

void fs_buffer_return(struct fs_buffer *buffer)
{
    mock_buffers_out--;
    free(buffer);
}

void fs_buffers_free(void) { mock_discard_sent(); }

static struct fs_wire_sizes start(fs_deliver *deliver, int64_t most)
{
    (void)deliver;
    return (struct fs_wire_sizes){most, most / 2, most};
}

static bool progress(void) { return false; }

static void keep(struct fs_buffer *buffer)
{
    assert(buffer->used <= fs_buffer_bytes);
    mock_buffers_out--;
    *(first_sent ? &last_sent->next : &first_sent) = buffer;
    last_sent = buffer;
}

static void bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done)
{
    (void)lane, (void)peer;
    assert(bytes >= 0);
    for (int i = 0; i < bytes; i++)
        (void)((const volatile char *)memory)[i];
    *done = true;
}

static void bulk_receive(enum fs_lane lane, int peer, void *memory, int bytes, bool *done)
{
    (void)lane, (void)peer;
    assert(bytes >= 0);
    for (int i = 0; i < bytes; i++)
        ((volatile char *)memory)[i] = 1;
    *done = true;
}

/* Registering gives a peer the whole range, so all of it must be a window's. */
static bool pin(void *memory, int64_t bytes, struct fs_pinned *pinned)
{
    bool done;
    bulk_send(FS_REPLIES, 0, memory, (int)bytes, &done);
    *pinned = (struct fs_pinned){malloc(1), bytes, .key_bytes = FS_LARGEST_PACKED_KEY / 2};
    return true;
}

static void unpin(struct fs_pinned *pinned) { free(pinned->handle); }

static void *unpack_key(int peer, const char *packed, int bytes)
{
    (void)peer;
    assert(bytes <= FS_LARGEST_PACKED_KEY);
    return memcpy(malloc(bytes), packed, bytes);
}

/* No row is long enough for it, so it only ever exchanges keys. */
static const struct fs_rdma_ops *rdma(void)
{
    static const struct fs_rdma_ops operations = {INT64_MAX, .pin = pin, .unpin = unpin,
                                                  .unpack_key = unpack_key, .free_key = free};
    return &operations;
}

void mock_start(void)
{
    static const struct fs_wire wire = {.title = "a mock",
                                        .start = start,
                                        .progress = progress,
                                        .send = keep,
                                        .bulk_send = bulk_send,
                                        .bulk_receive = bulk_receive,
                                        .rdma = rdma};
    fs_lock_order_enter(FS_STREAM_LOCK);
    fs_settings.buffer_size = 1024;
    fs_settings.credits = 4;
    fs_wire_start(&wire, NULL);
}

struct fs_buffer *mock_next_sent(void)
{
    struct fs_buffer *buffer = first_sent;
    if (buffer)
        first_sent = buffer->next;
    return buffer;
}

void mock_discard_sent(void)
{
    while (first_sent)
        free(mock_next_sent());
}
