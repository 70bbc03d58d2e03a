/* The streams that are held, each with its queue of batches. */
#include "mpi_shim/engine/remote/gates.h"

#include "mpi_shim/engine/remote/exposure.h"
#include "mpi_shim/engine/remote/posts.h"
#include "mpi_shim/engine/remote/reply.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>

struct held_batch {
    STAILQ_ENTRY(held_batch) link;
    struct fs_message message;
    char data[];
};

struct fs_held_stream {
    LIST_ENTRY(fs_held_stream) link;
    struct fs_peer *peer;
    STAILQ_HEAD(, held_batch) batches;
    /* For hang reports, an origin that has been held for long is told so. */
    int64_t since;
    bool is_told;
};

static LIST_HEAD(, fs_held_stream) streams;
static bool has_backlog;

bool fs_gate_is_open(const struct fs_engine_window *window, const struct fs_wire_record *gate)
{
    if (gate->op == FS_GATE_FENCE)
        return fs_has_passed_fence(window->control, gate->run);
    return gate->run <= INT32_MAX && fs_posts_count(&window->own_posts, (int)gate->run) > 0;
}

bool fs_gate_pass(struct fs_engine_window *window, const struct fs_wire_record *record)
{
    return fs_gate_is_open(window, record) &&
           (record->op == FS_GATE_FENCE ||
            fs_posts_collect(&window->own_posts, (int)record->run, 1));
}

/* A batch that is malformed does not wait, so that serving it reports that. */
static bool starts_with_closed_gate(const struct fs_message *message)
{
    struct fs_message rest = *message;
    struct fs_wire_record first;
    const char *start = fs_message_take(&rest, sizeof(struct fs_wire_header) + sizeof first);
    if (!start)
        return false;
    memcpy(&first, start + sizeof(struct fs_wire_header), sizeof first);
    const struct fs_engine_window *window =
        first.kind == FS_WIRE_GATE ? fs_exposed(first.window_id) : NULL;
    return window && window->control && !fs_gate_is_open(window, &first);
}

bool fs_gates_hold(struct fs_peer *peer, const struct fs_message *message)
{
    if (!peer->held && !starts_with_closed_gate(message))
        return false;
    if (!peer->held) {
        peer->held = fs_realloc(NULL, 1, sizeof *peer->held);
        *peer->held = (struct fs_held_stream){.peer = peer, .since = fs_now()};
        STAILQ_INIT(&peer->held->batches);
        LIST_INSERT_HEAD(&streams, peer->held, link);
    }
    struct held_batch *batch = fs_realloc(NULL, 1, sizeof *batch + fs_message_bytes(message));
    batch->message = fs_message_copy(message, batch->data);
    STAILQ_INSERT_TAIL(&peer->held->batches, batch, link);
    return true;
}

static void drop_first(struct fs_held_stream *stream)
{
    struct held_batch *first = STAILQ_FIRST(&stream->batches);
    STAILQ_REMOVE_HEAD(&stream->batches, link);
    free(first);
}

static void end_hold(struct fs_held_stream *stream)
{
    stream->peer->held = NULL;
    LIST_REMOVE(stream, link);
    free(stream);
}

static void tell(struct fs_held_stream *stream, bool is_held)
{
    stream->is_told = is_held;
    fs_reply_add(stream->peer, FS_WIRE_HELD, is_held);
    fs_reply_send(stream->peer);
}

static void release(struct fs_held_stream *stream, fs_batch_server *serve, int64_t now)
{
    for (const struct held_batch *first; (first = STAILQ_FIRST(&stream->batches));) {
        if (starts_with_closed_gate(&first->message)) {
            if (!stream->is_told && now - stream->since > fs_telling_gap() &&
                fs_buffer_is_available(FS_REPLIES))
                tell(stream, true);
            return;
        }
        if (stream->is_told)
            tell(stream, false);
        if (!serve(stream->peer, &first->message)) {
            has_backlog = true;
            return;
        }
        stream->since = now;
        drop_first(stream);
    }
    end_hold(stream);
}

void fs_gates_release(fs_batch_server *serve)
{
    has_backlog = false;
    const int64_t now = LIST_EMPTY(&streams) ? 0 : fs_now();
    for (struct fs_held_stream *stream = LIST_FIRST(&streams), *next; stream; stream = next) {
        next = LIST_NEXT(stream, link);
        release(stream, serve, now);
    }
}

bool fs_gates_have_backlog(void) { return has_backlog; }

void fs_gates_stop(void)
{
    for (struct fs_held_stream *stream = LIST_FIRST(&streams), *next; stream; stream = next) {
        next = LIST_NEXT(stream, link);
        while (!STAILQ_EMPTY(&stream->batches))
            drop_first(stream);
        end_hold(stream);
    }
    has_backlog = false;
}
