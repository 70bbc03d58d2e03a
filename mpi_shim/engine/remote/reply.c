/* Encodes answers into replies. */
#include "mpi_shim/engine/remote/reply.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/settings.h"

#include <string.h>

static void open_reply(struct fs_peer *peer)
{
    if (!peer->reply) {
        peer->reply = fs_buffer_take(FS_REPLIES, peer->id);
        peer->reply->used = sizeof(struct fs_wire_header);
    }
}

void fs_reply_send(struct fs_peer *peer)
{
    open_reply(peer);
    memcpy(peer->reply->data, &peer->applied, sizeof peer->applied);
    fs_wire_send(peer->reply);
    peer->reply = NULL;
}

char *fs_reply_add(struct fs_peer *peer, enum fs_wire_answer_kind kind, uint32_t value)
{
    const struct fs_wire_answer answer = {kind, value};
    const int64_t size = fs_wire_answer_bytes(&answer);
    if (peer->reply) {
        /* A message that can go without a handshake is not grown into one that cannot. */
        const bool eager = peer->reply->used <= fs_eager_bytes && size <= fs_eager_bytes;
        if (peer->reply->used + size > (eager ? fs_eager_bytes : fs_result_bytes()))
            fs_reply_send(peer);
    }
    open_reply(peer);
    char *at = peer->reply->data + peer->reply->used;
    peer->reply->used += size;
    memcpy(at, &answer, sizeof answer);
    return at + sizeof answer;
}

bool fs_reply_add_in_place(struct fs_peer *peer, const void *data, uint32_t bytes, bool is_last)
{
    if (peer->reply || !(is_last || fs_fills_message(bytes)) ||
        !fs_suits_tail(sizeof(struct fs_wire_header) + sizeof(struct fs_wire_answer), bytes))
        return false;
    fs_reply_add(peer, FS_WIRE_DATA, bytes);
    peer->reply->tail = data;
    peer->reply->tail_bytes = bytes;
    fs_before_copy();
    if (!is_last)
        fs_reply_send(peer);
    return true;
}

void fs_reply_retract(struct fs_peer *peer, const char *payload)
{
    peer->reply->used = payload - sizeof(struct fs_wire_answer) - peer->reply->data;
}

/* Ranks mostly have the same timeout, and an origin should have been told by then. */
int64_t fs_telling_gap(void)
{
    return fs_settings.timeout ? fs_clamp(fs_settings.timeout / 2, FS_MILLISECOND, FS_SECOND)
                               : FS_SECOND;
}
