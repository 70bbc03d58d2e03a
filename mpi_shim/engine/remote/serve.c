/* Decodes a batch, checks each record against its window, and applies it. */
#include "mpi_shim/engine/remote/serve.h"

#include "mpi_shim/engine/memory/cma.h"
#include "mpi_shim/engine/memory/regions.h"
#include "mpi_shim/engine/remote/credit.h"
#include "mpi_shim/engine/remote/exposure.h"
#include "mpi_shim/engine/remote/gates.h"
#include "mpi_shim/engine/remote/lock_queue.h"
#include "mpi_shim/engine/remote/posts.h"
#include "mpi_shim/engine/remote/rdma/keys.h"
#include "mpi_shim/engine/remote/rdma/registry.h"
#include "mpi_shim/engine/remote/reply.h"
#include "mpi_shim/engine/remote/serve_cache.h"
#include "mpi_shim/runtime/fp_mode.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>

static LIST_HEAD(, fs_peer) in_bulk;
/* The index of the record that is being served. */
static fs_offset *row_offsets;
static uint32_t row_capacity;

struct reader {
    struct fs_message rest;
    /* Saving the floating-point environment costs more than a small accumulate, so that is done at
     * most once for a batch. */
    bool has_adopted;
    fenv_t own;
};

static void adopt_fp_mode(struct reader *reader, unsigned mode)
{
    if (!reader->has_adopted)
        fs_fp_adopt(mode, &reader->own);
    else if (mode != fs_fp_mode())
        fs_fp_set_mode(mode);
    reader->has_adopted = true;
}

/* Offsets are held to this, so that no sum of them overflows. */
static bool is_plausible(int64_t offset) { return offset >= 0 && offset < INT64_C(1) << 61; }

/* Gives the layout of a record's strip from the window's base; an empty one if it is far outside
 * any window. */
static bool read_strip(struct reader *reader, const struct fs_wire_record *record,
                       struct fs_layout *layout)
{
    bool plausible = true;
    if (record->flags & FS_WIRE_INDEXED) {
        const fs_offset *given =
            fs_wire_take(&reader->rest, record->count * (int64_t)sizeof *given);
        if (!given)
            return false;
        if (record->count > row_capacity)
            row_offsets = fs_realloc(row_offsets, row_capacity = record->count, sizeof *given);
        fs_offset *index = row_offsets;
        for (uint32_t i = 0; i < record->count; i++) {
            int64_t offset;
            memcpy(&offset, (const char *)given + i * sizeof offset, sizeof offset);
            index[i] = (intptr_t)fs_at((void *)record->offset, offset);
            plausible &= is_plausible(index[i]);
        }
        if (plausible)
            fs_layout_list(layout, index, NULL, record->run, record->count);
    } else {
        int64_t stride = 0;
        const bool strided = (record->flags & FS_WIRE_STRIDED) &&
                             fs_wire_take_copy(&reader->rest, &stride, sizeof stride);
        if (!strided && record->count > 1)
            return false;
        plausible = is_plausible(record->offset);
        fs_layout_contiguous(layout, record->run);
        fs_layout_shift(layout, plausible ? record->offset : 0);
        plausible &= !strided || fs_layout_repeat(layout, record->count, stride);
    }
    if (!plausible)
        fs_layout_contiguous(layout, 0);
    return true;
}

static bool is_inside(const struct fs_engine_window *window, const struct fs_layout *layout)
{
    if (layout->size == 0 || layout->low < 0)
        return false;
    if (window->common.memory == FS_DYNAMIC)
        return fs_regions_cover(window->control, fs_node.mate, 0, layout);
    return layout->high <= window->own.size;
}

static bool is_well_formed(const struct fs_wire_record *record)
{
    const int64_t most = fs_buffer_bytes - (int64_t)sizeof(struct fs_wire_header) -
                         (int64_t)sizeof(struct fs_wire_answer);
    const uint64_t bytes = (uint64_t)record->run * record->count;
    if (record->element >= FS_ELEMENTS || record->op > FS_COMPARE_SWAP || bytes == 0 ||
        bytes > (uint64_t)most || !fs_kernel_for(record->element, record->op))
        return false;
    if (record->kind <= FS_GET)
        return record->op == (record->kind == FS_PUT ? FS_REPLACE : FS_NO_OP);
    return record->run % fs_element_size[record->element] == 0;
}

static bool is_skipped(const struct fs_peer *peer, const struct fs_wire_record *record)
{
    return (record->flags & FS_WIRE_GUARDED) && peer->lock_deferred;
}

static bool serve_check(const struct fs_peer *peer, const struct fs_engine_window *window,
                        const struct fs_wire_record *record, struct reader *reader)
{
    struct fs_wire_check check;
    struct fs_layout target;
    if (!fs_wire_take_copy(&reader->rest, &check, sizeof check) || !is_plausible(record->offset) ||
        (uint64_t)record->run * record->count > FS_LINE_BYTES)
        return false;
    fs_layout_contiguous(&target, record->run);
    fs_layout_shift(&target, record->offset);
    return fs_layout_repeat(&target, record->count, check.stride) && is_inside(window, &target) &&
           fs_check_passes(peer, window, &target, check.hash);
}

/* Returns false, having added nothing to the reply, if the window does not offer that memory. */
static bool apply(struct fs_peer *peer, const struct fs_engine_window *window,
                  struct fs_transfer *transfer)
{
    const bool inside = is_inside(window, transfer->target);
    if (!inside && (!window->own.unchecked || transfer->target->size == 0))
        return false;
    const uint32_t bytes = (uint32_t)transfer->target->size;
    char *base = (char *)window->own.base;
    if (fs_has_result(transfer->action))
        transfer->result = fs_reply_add(peer, FS_WIRE_DATA, bytes);
    fs_before_copy();
    if (inside) {
        fs_direct_transfer(transfer, base, base, fs_node.mate);
        return true;
    }
    const bool applied = fs_cma_transfer(transfer, base, fs_node.mate);
    if (!applied && fs_has_result(transfer->action))
        fs_reply_retract(peer, transfer->result);
    return applied;
}

__attribute__((noinline)) static bool serve_transfer(struct fs_peer *peer,
                                                     struct fs_engine_window *window,
                                                     const struct fs_wire_record *record,
                                                     struct reader *reader)
{
    struct fs_layout target, flat;
    if (!is_well_formed(record) || !read_strip(reader, record, &target))
        return false;
    const uint32_t bytes = record->run * record->count;
    struct fs_transfer transfer = {.action = record->kind,
                                   .op = record->op,
                                   .element = record->element,
                                   .target = &target,
                                   .source_layout = &flat,
                                   .result_layout = &flat};
    if (record->op == FS_COMPARE_SWAP &&
        !(transfer.operand = fs_wire_take(&reader->rest, fs_element_size[record->element])))
        return false;
    struct fs_hash guess;
    const bool is_guessed = record->flags & FS_WIRE_GUESSED;
    if (is_guessed &&
        (record->op != FS_NO_OP || !fs_has_result(transfer.action) || bytes > FS_LINE_BYTES ||
         !fs_wire_take_copy(&reader->rest, &guess, sizeof guess)))
        return false;
    if (fs_has_source(&transfer) && !(transfer.source = fs_wire_take(&reader->rest, bytes)))
        return false;

    fs_layout_contiguous(&flat, bytes);
    if (fs_is_floating(&transfer))
        adopt_fp_mode(reader, record->flags >> FS_WIRE_FP_SHIFT);
    const bool skipped = is_skipped(peer, record);
    if (!skipped && is_guessed && is_inside(window, &target)) {
        fs_answer_guess(peer, window, &transfer, guess);
        return true;
    }
    if (!skipped && transfer.action == FS_GET && fs_layout_is_contiguous(&target) &&
        is_inside(window, &target) &&
        fs_reply_add_in_place(peer, fs_at((void *)window->own.base, target.offset), bytes,
                              fs_message_bytes(&reader->rest) == 0))
        return true;
    if (!skipped && apply(peer, window, &transfer))
        return true;
    if (!skipped) {
        const int64_t address = target.size ? target.low : record->offset;
        const bool detached = window->common.memory == FS_DYNAMIC &&
                              fs_regions_just_detached(window->control, fs_node.mate, address);
        memcpy(fs_reply_add(peer, detached ? FS_WIRE_DETACHED : FS_WIRE_FAULT, record->window_id),
               &address, sizeof address);
    }
    if (fs_has_result(transfer.action))
        fs_reply_add(peer, FS_WIRE_NO_DATA, bytes);
    return true;
}

/* A small put comes in bursts, and needs no layout. Returns false if the record is anything else.
 */
static bool served_as_plain_put(const struct fs_engine_window *window,
                                const struct fs_wire_record *record, struct reader *reader)
{
    if (record->kind != FS_PUT || record->flags || record->count != 1 || record->offset < 0 ||
        record->offset > window->own.size - record->run || record->run == 0)
        return false;
    const void *source = fs_wire_take(&reader->rest, record->run);
    fs_before_copy();
    if (source)
        fs_copy_run(fs_at((void *)window->own.base, record->offset), source, record->run);
    return source != NULL;
}

static bool start_bulk(struct fs_peer *peer, const struct fs_engine_window *window,
                       const struct fs_wire_record *record)
{
    if (record->run > INT32_MAX || record->offset < 0 ||
        record->offset > window->own.size - record->run)
        return false;
    char *memory = fs_at((void *)window->own.base, record->offset);
    if (record->kind == FS_WIRE_BULK_PUT)
        fs_wire->bulk_receive(FS_BATCHES, peer->id, memory, (int)record->run, &peer->bulk_done);
    else
        fs_wire_bulk_send(FS_REPLIES, peer->id, memory, (int)record->run, &peer->bulk_done);
    peer->in_bulk = true;
    LIST_INSERT_HEAD(&in_bulk, peer, bulk_link);
    return true;
}

static bool serve_record(struct fs_peer *peer, struct reader *reader)
{
    struct fs_wire_record copy;
    if (!fs_wire_take_copy(&reader->rest, &copy, sizeof copy))
        return false;
    const struct fs_wire_record *record = &copy;
    struct fs_engine_window *window = fs_exposed(record->window_id);
    /* Guarded records follow their lock directly, so by now they have all come. */
    if (record->kind == FS_WIRE_UNLOCK && !(record->flags & FS_WIRE_GUARDED))
        peer->lock_deferred = false;
    /* Nobody waits for some unlocks, so one may come after its window has been freed. */
    if (!window)
        return record->kind == FS_WIRE_UNLOCK;
    if (record->kind < FS_ACTIONS)
        return served_as_plain_put(window, record, reader) ||
               serve_transfer(peer, window, record, reader);
    if (record->kind == FS_WIRE_BULK_PUT || record->kind == FS_WIRE_BULK_GET)
        return fs_wire->bulk_send && fs_message_bytes(&reader->rest) == 0 &&
               start_bulk(peer, window, record);
    if (record->kind == FS_WIRE_CHECK)
        return serve_check(peer, window, record, reader);
    if (record->kind == FS_WIRE_KEY_REQUEST)
        return fs_registry_answer(peer, window, record);
    if (record->kind == FS_WIRE_REVOKE) {
        fs_keys_revoke(peer, window, record->offset);
        return true;
    }
    if (!window->control || record->op > FS_JOINING)
        return false;
    if (record->kind == FS_WIRE_GATE)
        return fs_gate_pass(window, record);
    if (record->kind == FS_WIRE_GATE_QUERY)
        fs_reply_add(peer, fs_gate_is_open(window, record) ? FS_WIRE_GRANT : FS_WIRE_LATE_GRANT,
                     record->count);
    else if (record->kind == FS_WIRE_LOCK)
        peer->lock_deferred = !fs_lock_queue_join(peer, window->control, record->op, record->run);
    else if (record->kind == FS_WIRE_UNLOCK && !is_skipped(peer, record))
        fs_lock_release(window->control, record->op, peer->id);
    else if (record->kind == FS_WIRE_SIGNAL && record->run < FS_SIGNAL_POST)
        fs_control_signal(window->control, (int)record->run, peer->id);
    else if (record->kind == FS_WIRE_SIGNAL &&
             record->run - FS_SIGNAL_POST < (uint32_t)window->common.size)
        fs_posts_add(&window->received_posts, (int)record->run - FS_SIGNAL_POST);
    else
        return record->kind == FS_WIRE_UNLOCK;
    return true;
}

bool fs_serve_is_ready(const struct fs_peer *peer)
{
    return !peer->in_bulk && fs_buffer_is_available(FS_REPLIES);
}

bool fs_serve_batch(struct fs_peer *peer, const struct fs_message *message)
{
    fs_assert(fs_lock_is_held(FS_STREAM_LOCK) && !peer->in_bulk);
    fs_trace(REMOTE, "serving a batch of %d bytes from peer %d", (int)fs_message_bytes(message),
             peer->id);
    struct reader reader = {.rest = *message};
    struct fs_wire_header header;
    if (!fs_wire_take_copy(&reader.rest, &header, sizeof header))
        return false;
    bool is_valid = true;
    while (is_valid && fs_message_bytes(&reader.rest) > 0)
        is_valid = serve_record(peer, &reader);
    if (reader.has_adopted)
        fesetenv(&reader.own);
    if (!is_valid)
        return false;
    header.loan = fs_credit_lend(peer, header.loan);
    if (peer->in_bulk)
        peer->bulk_batch = header;
    else
        peer->applied = header;
    if (peer->reply || (header.wants_reply && !peer->in_bulk))
        fs_reply_send(peer);
    return true;
}

bool fs_serve_deferred(void)
{
    bool any = fs_lock_queue_grant();
    for (struct fs_peer *peer = LIST_FIRST(&in_bulk), *next; peer; peer = next) {
        next = LIST_NEXT(peer, bulk_link);
        if (peer->bulk_done && fs_buffer_is_available(FS_REPLIES)) {
            LIST_REMOVE(peer, bulk_link);
            peer->in_bulk = false;
            peer->applied = peer->bulk_batch;
            fs_reply_send(peer);
            any = true;
        }
    }
    return any;
}

bool fs_serve_has_deferred(void) { return !LIST_EMPTY(&in_bulk) || !fs_lock_queue_is_empty(); }

void fs_serve_stop(void)
{
    free(row_offsets);
    row_offsets = NULL;
    row_capacity = 0;
}
