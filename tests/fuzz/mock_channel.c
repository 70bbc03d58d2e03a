#include "tests/fuzz/mock_channel.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int64_t fs_buffer_bytes = 1024, fs_eager_bytes = 512;
bool mock_has_room = true;
int mock_buffers_out;

static struct fs_buffer *first_sent, *last_sent;

bool fs_channel_test(void) { return false; }

bool fs_channel_has_room(enum fs_lane lane)
{
    (void)lane;
    return mock_has_room;
}

struct fs_buffer *fs_channel_take(enum fs_lane lane, int peer)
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

void fs_channel_send(struct fs_buffer *buffer)
{
    assert(buffer->used <= fs_buffer_bytes);
    mock_buffers_out--;
    *(first_sent ? &last_sent->next : &first_sent) = buffer;
    last_sent = buffer;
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

void fs_channel_bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done)
{
    (void)lane, (void)peer;
    assert(bytes >= 0);
    for (int i = 0; i < bytes; i++)
        (void)((const volatile char *)memory)[i];
    *done = true;
}

void fs_channel_bulk_receive(enum fs_lane lane, int peer, void *memory, int bytes, bool *done)
{
    (void)lane, (void)peer;
    assert(bytes >= 0);
    for (int i = 0; i < bytes; i++)
        ((volatile char *)memory)[i] = 1;
    *done = true;
}
