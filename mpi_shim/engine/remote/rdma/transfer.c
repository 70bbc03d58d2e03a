/* Hands transfers to the adapter, and keeps them in order with all others. */
#include "mpi_shim/engine/remote/rdma/transfer.h"

#include "mpi_shim/engine/remote/batch.h"
#include "mpi_shim/engine/remote/pending.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

/* For one peer, and for one transfer. */
enum { MOST_TRANSFERS = 64, MOST_OPERATIONS = 256 };
/* A put that is shorter than the threshold, and than this, is copied and so need not be awaited. */
enum { LONGEST_COPY = 8 << 10 };

static bool batches_have_ended(const struct fs_peer *peer)
{
    return !fs_rdma_is_idle(peer) || peer->acknowledged.ticket >= peer->encoded;
}

static bool can_start_now(const struct fs_peer *peer, const struct fs_transfer *transfer)
{
    return STAILQ_EMPTY(&peer->queue) && batches_have_ended(peer) &&
           (transfer->action == FS_GET || fs_rdma_is_idle(peer));
}

/* The request goes ahead of a transfer in batches, so nothing waits for the answer. */
static void ask_for_key(struct fs_peer *peer, struct fs_engine_window *window, int rank,
                        int64_t offset)
{
    const struct fs_wire_record request = {FS_WIRE_KEY_REQUEST,
                                           .window_id = fs_member_window_id(&window->common, rank),
                                           .offset = offset, .run = window->own.id};
    if (peer->key_wanted_for || !STAILQ_EMPTY(&peer->queue) || !fs_rdma_is_idle(peer) ||
        !fs_batch_add_record(peer, &request, NULL))
        return;
    peer->key_wanted_for = window;
    peer->key_revoked = false;
}

static struct fs_rdma_transfer *describe(const struct fs_transfer *transfer, int64_t base,
                                         const struct fs_layout *local)
{
    const struct fs_layout *target = transfer->target;
    const bool put = transfer->action == FS_PUT;
    const bool copied = put && (target->size <= FS_LARGEST_ELEMENT ||
                                target->size < fs_min(fs_rdma->threshold, LONGEST_COPY));
    const size_t target_lists = fs_layout_list_bytes(target);
    const size_t size = sizeof(struct fs_rdma_transfer) + target_lists +
                        (copied ? (size_t)target->size : fs_layout_list_bytes(local));
    struct fs_rdma_transfer *made = fs_realloc(NULL, 1, size);
    const int64_t address = base + transfer->displacement;
    *made = (struct fs_rdma_transfer){.is_put = put,
                                      .is_copied = copied,
                                      .low = address + target->low,
                                      .high = address + target->high,
                                      .held = (int64_t)size};
    fs_pending_add(made->held);
    fs_layout_copy(&made->target_layout, target, made->lists);
    fs_cursor_start(&made->target, (void *)address, &made->target_layout);

    fs_offset *rest = made->lists + target_lists / sizeof(fs_offset);
    const void *memory = put ? transfer->source : transfer->result;
    if (copied) {
        fs_layout_contiguous(&made->local_layout, target->size);
        fs_apply(fs_kernel_copy(), NULL, rest, &made->local_layout, memory, local);
    } else {
        fs_layout_copy(&made->local_layout, local, rest);
    }
    fs_cursor_start(&made->local, copied ? rest : memory, &made->local_layout);
    return made;
}

/* Returns whether the span has keys for all bytes of the range. Asks for the first that
 * is missing, if `ways` says to. A transfer in a dynamic window lies within one region. */
static bool find_keys(struct fs_peer *peer, struct fs_window *window, int rank, unsigned ways,
                      struct fs_wire_range bytes, struct fs_rdma_span *span)
{
    const int most = window->memory == FS_DYNAMIC ? 1 : sizeof span->keys / sizeof(void *);
    for (span->count = 0; span->count < most;) {
        struct fs_rdma_key *key = fs_keys_find(peer, fs_engine_window(window), bytes.start);
        if (!key && (ways & FS_ASK_FOR_KEY))
            ask_for_key(peer, fs_engine_window(window), rank, bytes.start);
        if (!key || !key->handle)
            return false;
        span->keys[span->count++] = key;
        if ((bytes.start = key->range.end) >= bytes.end)
            return true;
    }
    return false;
}

struct fs_rdma_transfer *fs_rdma_plan(struct fs_peer *peer, struct fs_window *window,
                                      const struct fs_transfer *transfer, unsigned ways)
{
    const struct fs_layout *local =
        transfer->action == FS_PUT ? transfer->source_layout : transfer->result_layout;
    int64_t low, high;
    if (__builtin_add_overflow(transfer->displacement, transfer->target->low, &low) ||
        __builtin_add_overflow(transfer->displacement, transfer->target->high, &high) || low < 0)
        return NULL;
    struct fs_rdma_span span;
    if (!find_keys(peer, window, transfer->rank, ways, (struct fs_wire_range){low, high, 0}, &span))
        return NULL;
    if (!(ways & FS_BY_ADAPTER) && !((ways & FS_BY_IDLE_ADAPTER) && can_start_now(peer, transfer)))
        return NULL;
    struct fs_rdma_transfer *made = describe(transfer, span.keys[0]->range.base, local);
    made->pending.peer = peer->id;
    made->span = span;
    for (int i = 0; i < span.count; i++)
        span.keys[i]->users++;
    return made;
}

/* A transfer must follow one that the caller has seen complete, and one whose bytes it shares
 * unless both only read them. */
static bool must_wait(const struct fs_peer *peer, const struct fs_rdma_transfer *later)
{
    int count = 0;
    const struct fs_rdma_transfer *earlier;
    STAILQ_FOREACH(earlier, &peer->in_flight, link) {
        const bool overlaps = earlier->low < later->high && later->low < earlier->high;
        if (++count == MOST_TRANSFERS || earlier->is_copied ||
            (overlaps && (earlier->is_put || later->is_put)))
            return true;
    }
    return false;
}

static bool start(struct fs_peer *peer, struct fs_rdma_transfer *transfer)
{
    if (!batches_have_ended(peer)) {
        if (peer->asked.ticket < peer->encoded)
            fs_batch_send(peer, true);
        return false;
    }
    if (must_wait(peer, transfer))
        return false;
    fs_progress_take_over();
    STAILQ_INSERT_TAIL(&peer->in_flight, transfer, link);
    fs_wire_sent.rdma_transfers++;
    fs_wire_sent.rdma_bytes += transfer->target.left;
    return transfer->is_started = true;
}

static int64_t end_of(const struct fs_rdma_key *key) { return key->range.base + key->range.end; }

static const struct fs_rdma_key *key_at(const struct fs_rdma_span *span, int64_t address)
{
    int i = 0;
    while (address >= end_of(span->keys[i]))
        i++;
    return span->keys[i];
}

bool fs_rdma_post(struct fs_peer *peer, struct fs_rdma_transfer *transfer)
{
    if (!transfer->is_started && !start(peer, transfer))
        return false;
    while (transfer->target.left > 0) {
        if (transfer->pending.count >= MOST_OPERATIONS)
            return false;
        const struct fs_strip there = fs_cursor_peek(&transfer->target);
        const struct fs_strip here = fs_cursor_peek(&transfer->local);
        const int64_t address = (intptr_t)fs_row(&there.rows, 0);
        const struct fs_rdma_key *key = key_at(&transfer->span, address);
        const int64_t bytes = fs_min(fs_min(there.run, here.run), end_of(key) - address);
        (transfer->is_put ? fs_rdma->put : fs_rdma->get)(&transfer->pending, fs_row(&here.rows, 0),
                                                         bytes, address, key->handle);
        fs_cursor_pass(&transfer->target, bytes, 1);
        fs_cursor_pass(&transfer->local, bytes, 1);
    }
    if (transfer->is_put)
        fs_rdma->flush(&transfer->pending);
    /* No batch is needed to carry this ticket, or to ask for its acknowledgement. */
    peer->encoded = peer->sent = peer->asked.ticket = transfer->ticket;
    return transfer->is_posted = true;
}

bool fs_rdma_retire(struct fs_peer *peer)
{
    bool any = false;
    for (struct fs_rdma_transfer *oldest; (oldest = STAILQ_FIRST(&peer->in_flight)) &&
                                          oldest->is_posted && oldest->pending.count == 0;
         any = true) {
        STAILQ_REMOVE_HEAD(&peer->in_flight, link);
        peer->acknowledged.ticket = oldest->ticket;
        fs_pending_add(-oldest->held);
        for (int i = 0; i < oldest->span.count; i++)
            fs_keys_release(oldest->span.keys[i]);
        free(oldest);
    }
    return any;
}
