/* Prepares each transfer for sending, and queues those that have to wait for credit. */
#include "mpi_shim/engine/remote/send.h"

#include "mpi_shim/engine/remote/batch.h"
#include "mpi_shim/engine/remote/fetch.h"
#include "mpi_shim/engine/remote/pending.h"
#include "mpi_shim/engine/remote/rdma/transfer.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/fp_mode.h"
#include "mpi_shim/runtime/lock_order.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>

/* How long a batch that nobody waits for may stay open. */
static const int64_t DEADLINE = 50 * FS_MICROSECOND;
/* Up to this many eager messages beat one that needs a handshake. */
enum { EAGER_PIECES = 4, LARGEST_BULK = 1 << 30 };

/* A transfer or record on its way out. It starts on the issuer's stack, and moves to the heap only
 * if it has to wait. */
struct fs_outgoing {
    STAILQ_ENTRY(fs_outgoing) link;
    fs_ticket ticket;
    int64_t held;
    struct fs_rdma_transfer *rdma; /* if the adapter carries it; then the rest is unused */
    struct fs_encoder encoder;
    struct {
        char *memory;
        int64_t left;
        bool done;
    } bulk;
    struct fs_layout target, source;
    char small_source[FS_LARGEST_ELEMENT];
    fs_offset lists[];
};

static LIST_HEAD(, fs_peer) sending;

bool fs_send_is_idle(void) { return LIST_EMPTY(&sending); }

fs_ticket fs_send_oldest(const struct fs_peer *peer)
{
    if (!fs_rdma_is_idle(peer))
        return STAILQ_FIRST(&peer->in_flight)->ticket;
    return STAILQ_EMPTY(&peer->queue) ? FS_LATEST : STAILQ_FIRST(&peer->queue)->ticket;
}

static bool is_bulk(const struct fs_outgoing *out)
{
    return out->encoder.record.kind == FS_WIRE_BULK_PUT ||
           out->encoder.record.kind == FS_WIRE_BULK_GET;
}

/* One piece at a time, each announced by a record that closes its batch. */
static bool advance_bulk(struct fs_peer *peer, struct fs_outgoing *out)
{
    struct fs_wire_record *record = &out->encoder.record;
    if (!out->bulk.done || out->bulk.left == 0)
        return out->bulk.done;
    const int bytes = (int)fs_min(out->bulk.left, LARGEST_BULK);
    record->run = bytes;
    if (!fs_batch_add_record(peer, record, NULL))
        return false;
    if (bytes == out->bulk.left)
        peer->encoded = out->ticket;
    if (record->kind == FS_WIRE_BULK_GET)
        fs_wire->bulk_receive(FS_REPLIES, peer->id, out->bulk.memory, bytes, &out->bulk.done);
    fs_batch_send(peer, true);
    if (record->kind == FS_WIRE_BULK_PUT)
        fs_wire_bulk_send(FS_BATCHES, peer->id, out->bulk.memory, bytes, &out->bulk.done);
    record->offset += bytes;
    out->bulk.memory += bytes;
    out->bulk.left -= bytes;
    return false;
}

static bool encode(struct fs_peer *peer, struct fs_outgoing *out)
{
    if (out->rdma)
        return fs_rdma_post(peer, out->rdma);
    if (!fs_rdma_is_idle(peer))
        return false;
    if (is_bulk(out))
        return advance_bulk(peer, out);
    const bool done = out->encoder.record.kind < FS_ACTIONS
                          ? fs_batch_add_strips(peer, &out->encoder)
                          : fs_batch_add_record(peer, &out->encoder.record, &out->encoder.check);
    if (done)
        peer->encoded = out->ticket;
    return done;
}

/* Takes copies of whatever belongs to the caller, except a source that is large. */
static bool enqueue(struct fs_peer *peer, const struct fs_outgoing *out)
{
    const bool strips = !out->rdma && out->encoder.record.kind < FS_ACTIONS;
    const struct fs_layout *target = strips ? out->encoder.target.layout : NULL;
    const struct fs_layout *source = strips && (out->encoder.has_source || out->encoder.guesses)
                                         ? out->encoder.source.layout
                                         : NULL;
    const size_t target_lists = target ? fs_layout_list_bytes(target) : 0;
    const size_t size = sizeof *out + target_lists + (source ? fs_layout_list_bytes(source) : 0);
    struct fs_outgoing *kept = memcpy(fs_realloc(NULL, 1, size), out, sizeof *out);
    struct fs_encoder *encoder = &kept->encoder;
    fs_pending_add(kept->held = (int64_t)size);
    STAILQ_INSERT_TAIL(&peer->queue, kept, link);

    if (target) {
        fs_layout_copy(&kept->target, target, kept->lists);
        encoder->target.layout = &kept->target;
    }
    if (source && encoder->has_source && encoder->target.left <= FS_LARGEST_ELEMENT) {
        fs_cursor_read(&encoder->source, fs_strip_flat(kept->small_source, encoder->target.left),
                       fs_kernel_copy(), NULL);
        fs_layout_contiguous(&kept->source, encoder->target.left);
        fs_cursor_start(&encoder->source, kept->small_source, &kept->source);
        return true;
    }
    if (source) {
        fs_layout_copy(&kept->source, source, kept->lists + target_lists / sizeof(fs_offset));
        encoder->source.layout = &kept->source;
    }
    return false;
}

static bool submit(struct fs_peer *peer, struct fs_outgoing *out, fs_ticket ticket)
{
    fs_assert(fs_lock_is_held(FS_STREAM_LOCK) && ticket > peer->issued);
    peer->issued = out->ticket = ticket;
    if (!peer->sending)
        LIST_INSERT_HEAD(&sending, peer, sending_link);
    peer->sending = true;
    /* The wire keeps the address of a bulk transfer's flag, so that cannot start on the stack. */
    if (STAILQ_EMPTY(&peer->queue) && !is_bulk(out) && encode(peer, out))
        return true;
    const bool copied = enqueue(peer, out);
    fs_send_advance(peer);
    return copied;
}

bool fs_send_record(struct fs_peer *peer, const struct fs_wire_record *record, fs_ticket ticket)
{
    struct fs_outgoing out;
    out.rdma = NULL;
    out.encoder.record = *record;
    return submit(peer, &out, ticket);
}

static void plan_bulk(struct fs_outgoing *out, const struct fs_transfer *transfer)
{
    const bool put = transfer->action == FS_PUT;
    const struct fs_layout *local = put ? transfer->source_layout : transfer->result_layout;
    out->encoder.record.kind = put ? FS_WIRE_BULK_PUT : FS_WIRE_BULK_GET;
    out->bulk.memory = fs_at(put ? transfer->source : transfer->result, local->offset);
    out->bulk.left = transfer->target->size;
    out->bulk.done = true;
}

static void plan_strips(struct fs_encoder *encoder, const struct fs_transfer *transfer)
{
    const bool few = transfer->target->size <= EAGER_PIECES * fs_eager_bytes;
    encoder->limit = fs_has_result(transfer->action) ? fs_result_bytes() : fs_buffer_bytes;
    if (few)
        encoder->limit = fs_eager_bytes;
    encoder->has_source = fs_has_source(transfer);
    encoder->guesses = false;
    encoder->pack = fs_kernel_copy();
    fs_cursor_start(&encoder->target, fs_at(NULL, transfer->displacement), transfer->target);
    if (encoder->has_source)
        fs_cursor_start(&encoder->source, transfer->source, transfer->source_layout);
    if (transfer->op >= FS_COMPARE_SWAP)
        memcpy(encoder->operand, transfer->operand, fs_element_size[transfer->element]);
    /* Packing reads every element anyway, so the scale is applied here. */
    if (transfer->op == FS_ADD_SCALED) {
        encoder->pack = fs_kernel_for(transfer->element, FS_SCALE);
        encoder->record.op = FS_SUM;
    }
}

/* The record for the whole of a transfer, if that is one run. */
static inline void describe(struct fs_wire_record *record, const struct fs_window *window,
                            const struct fs_transfer *transfer, int flags)
{
    *record = (struct fs_wire_record){
        .kind = transfer->action,
        .op = transfer->op,
        .element = transfer->element,
        .flags = flags | (fs_is_floating(transfer) ? fs_fp_mode() << FS_WIRE_FP_SHIFT : 0),
        .window_id = fs_member_window_id(window, transfer->rank),
        .offset = (intptr_t)fs_at((void *)transfer->displacement, transfer->target->offset),
        .run = (uint32_t)fs_min(transfer->target->size, INT32_MAX),
        .count = 1};
}

__attribute__((noinline)) static bool plan_and_submit(struct fs_peer *peer,
                                                      const struct fs_window *window,
                                                      const struct fs_transfer *transfer,
                                                      fs_ticket ticket, bool bulk, int flags)
{
    struct fs_outgoing out;
    out.rdma = NULL;
    describe(&out.encoder.record, window, transfer, flags);
    if (bulk) {
        plan_bulk(&out, transfer);
        return submit(peer, &out, ticket);
    }
    plan_strips(&out.encoder, transfer);
    if (!fs_has_result(transfer->action))
        return submit(peer, &out, ticket);
    fs_fetch_expect(peer, transfer, ticket, NULL);
    submit(peer, &out, ticket);
    return false;
}

void fs_send_guess(struct fs_peer *peer, const struct fs_window *window,
                   const struct fs_transfer *get, fs_ticket ticket, struct fs_arrival *arrival)
{
    struct fs_outgoing out;
    struct fs_encoder *encoder = &out.encoder;
    out.rdma = NULL;
    encoder->line = fs_line_name_of(window, get->rank, 0);
    encoder->record = (struct fs_wire_record){get->action, get->op, get->element,
                                              .window_id = encoder->line.window_id};
    plan_strips(encoder, get);
    encoder->guesses = true;
    fs_cursor_start(&encoder->source, get->result, get->result_layout);
    fs_fetch_expect(peer, get, ticket, arrival);
    submit(peer, &out, ticket);
}

void fs_send_check(struct fs_peer *peer, struct fs_wire_record record, struct fs_wire_check check,
                   fs_ticket ticket)
{
    struct fs_outgoing out;
    out.rdma = NULL;
    out.encoder.record = record;
    out.encoder.check = check;
    submit(peer, &out, ticket);
}

__attribute__((noinline)) static bool
submit_rdma(struct fs_peer *peer, struct fs_rdma_transfer *transfer, fs_ticket ticket)
{
    const bool copied = transfer->is_copied;
    struct fs_outgoing out;
    out.rdma = transfer;
    out.encoder.record.kind = FS_PUT;
    transfer->ticket = ticket;
    submit(peer, &out, ticket);
    return copied;
}

bool fs_send_transfer(struct fs_peer *peer, struct fs_window *window,
                      const struct fs_transfer *transfer, fs_ticket ticket, unsigned ways,
                      int flags)
{
    struct fs_rdma_transfer *rdma =
        ways & ~FS_BY_BULK ? fs_rdma_plan(peer, window, transfer, ways) : NULL;
    if (rdma)
        return submit_rdma(peer, rdma, ticket);
    const struct fs_layout *target = transfer->target, *source = transfer->source_layout;
    /* In a burst of small puts or accumulates, planning would cost more than all the rest. */
    const bool may_append = !fs_has_result(transfer->action) && transfer->op < FS_COMPARE_SWAP &&
                            peer->sending && STAILQ_EMPTY(&peer->queue) &&
                            fs_layout_is_contiguous(target) && fs_layout_is_contiguous(source);
    struct fs_wire_record *record =
        may_append
            ? fs_batch_append_run(peer, fs_at(transfer->source, source->offset), target->size)
            : NULL;
    if (!record)
        return plan_and_submit(peer, window, transfer, ticket, ways & FS_BY_BULK, flags);
    describe(record, window, transfer, flags);
    peer->issued = peer->encoded = ticket;
    return true;
}

bool fs_send_advance(struct fs_peer *peer)
{
    const int64_t charge = peer->charge;
    bool moved = !fs_rdma_is_idle(peer) && fs_rdma_retire(peer);
    for (struct fs_outgoing *out; (out = STAILQ_FIRST(&peer->queue)) && encode(peer, out);) {
        STAILQ_REMOVE_HEAD(&peer->queue, link);
        fs_pending_add(-out->held);
        free(out);
        moved = true;
    }
    moved |= peer->charge != charge;

    const bool ask = peer->to_ask > peer->asked.ticket && peer->encoded >= peer->to_ask;
    if (ask || (peer->batch && peer->to_send > peer->sent))
        fs_batch_send(peer, ask);
    const bool busy = !STAILQ_EMPTY(&peer->queue) || peer->batch ||
                      peer->to_ask > peer->asked.ticket || !fs_rdma_is_idle(peer);
    if (busy && !peer->sending)
        LIST_INSERT_HEAD(&sending, peer, sending_link);
    else if (!busy && peer->sending)
        LIST_REMOVE(peer, sending_link);
    peer->sending = busy;
    return moved;
}

bool fs_send_advance_all(void)
{
    if (LIST_EMPTY(&sending))
        return false;
    const int64_t now = fs_now();
    bool moved = false;
    for (struct fs_peer *peer = LIST_FIRST(&sending), *next; peer; peer = next) {
        next = LIST_NEXT(peer, sending_link);
        if (peer->batch &&
            (now - peer->batch_opened > DEADLINE || !fs_buffer_is_available(FS_BATCHES)))
            fs_batch_send(peer, false);
        moved |= fs_send_advance(peer);
    }
    return moved;
}
