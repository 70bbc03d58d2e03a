/* Like a real wire, this takes a copy of each message at once, and holds it for the target. */
#include "tests/scale/mirror_wire.h"

#include "strided/layout.h"
#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct message {
    STAILQ_ENTRY(message) link;
    int peer;
    int64_t bytes;
    char data[];
};

struct mirror mirror;

static STAILQ_HEAD(, message) lanes[FS_LANES];
static fs_deliver *deliver;

static struct fs_wire_sizes start(fs_deliver *handler, int64_t most)
{
    deliver = handler;
    for (int lane = 0; lane < FS_LANES; lane++)
        STAILQ_INIT(&lanes[lane]);
    return (struct fs_wire_sizes){fs_min(mirror.sizes.buffer, most),
                                  fs_min(mirror.sizes.eager, most), INT64_MAX};
}

static void send_buffer(struct fs_buffer *buffer)
{
    struct message *message = test_alloc(sizeof *message + buffer->used);
    message->peer = buffer->peer;
    memcpy(message->data, buffer->data, message->bytes = buffer->used);
    STAILQ_INSERT_TAIL(&lanes[buffer->lane], message, link);
    if (buffer->lane == FS_BATCHES) {
        mirror.most_held = fs_max(mirror.most_held, mirror.held += buffer->used);
        mirror.largest_batch = fs_max(mirror.largest_batch, buffer->used);
    }
    fs_buffer_return(buffer);
}

static bool deliver_some(enum fs_lane lane, int64_t *allowance)
{
    const int64_t before = *allowance;
    for (struct message *message;
         *allowance > 0 && (message = STAILQ_FIRST(&lanes[lane])) &&
         deliver(lane, message->peer,
                 &(struct fs_message){message->data, .head_bytes = message->bytes});
         --*allowance) {
        STAILQ_REMOVE_HEAD(&lanes[lane], link);
        mirror.held -= lane == FS_BATCHES ? message->bytes : 0;
        free(message);
    }
    return *allowance < before;
}

static bool progress(void)
{
    const bool served = deliver_some(FS_BATCHES, &mirror.allowance);
    return deliver_some(FS_REPLIES, &(int64_t){INT64_MAX}) || served;
}

bool mirror_is_empty(void)
{
    return STAILQ_EMPTY(&lanes[FS_BATCHES]) && STAILQ_EMPTY(&lanes[FS_REPLIES]);
}

const struct fs_wire mirror_wire = {
    .title = "a mirror", .start = start, .progress = progress, .send = send_buffer};
