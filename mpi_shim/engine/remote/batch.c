/* Encodes strips and records into batches, each as large as its peer's credit allows. */
#include "mpi_shim/engine/remote/batch.h"

#include "mpi_shim/engine/remote/credit.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/debug.h"
#include "mpi_shim/runtime/fp_mode.h"
#include "mpi_shim/runtime/settings.h"

#include <string.h>

/* A row is split between batches only if this much of it fits; an empty batch always has more. */
enum { LEAST_PIECE = 128 };

static bool open_batch(struct fs_peer *peer)
{
    if (peer->batch)
        return true;
    if (!(peer->batch_room = fs_credit_room(peer)) || !fs_buffer_is_available(FS_BATCHES))
        return false;
    peer->batch = fs_buffer_take(FS_BATCHES, peer->id);
    peer->batch->used = sizeof(struct fs_wire_header);
    peer->batch_results = 0;
    peer->batch_opened = fs_now();
    return true;
}

static void close_batch(struct fs_peer *peer, bool is_full, bool wants_reply)
{
    const struct fs_wire_header header = fs_credit_charge(peer, is_full, wants_reply);
    if (header.wants_reply)
        peer->asked = header;
    fs_assert(peer->sent <= peer->encoded && peer->encoded <= peer->issued);
    fs_assert(peer->acknowledged.charge < peer->charge);
    peer->sent = peer->encoded;
    memcpy(peer->batch->data, &header, sizeof header);
    fs_wire_send(peer->batch);
    peer->batch = NULL;
    /* This takes a system call, which is free while the request travels. */
    if (header.wants_reply)
        fs_progress_take_over();
}

bool fs_batch_send(struct fs_peer *peer, bool wants_reply)
{
    if (!open_batch(peer))
        return false;
    close_batch(peer, false, wants_reply);
    return true;
}

static char *extend(struct fs_buffer *batch, int64_t bytes)
{
    char *at = batch->data + batch->used;
    batch->used += fs_wire_padded(bytes);
    return at;
}

bool fs_batch_add_record(struct fs_peer *peer, const struct fs_wire_record *record,
                         const struct fs_wire_check *check)
{
    const int64_t extra = record->kind == FS_WIRE_CHECK ? sizeof *check : 0;
    if (peer->batch && peer->batch->used + (int64_t)sizeof *record + extra > peer->batch_room)
        close_batch(peer, true, false);
    else if (peer->batch && record->kind == FS_WIRE_GATE)
        close_batch(peer, false, false);
    if (!open_batch(peer))
        return false;
    memcpy(extend(peer->batch, sizeof *record), record, sizeof *record);
    if (extra)
        memcpy(extend(peer->batch, extra), check, extra);
    return true;
}

struct fs_wire_record *fs_batch_append_run(struct fs_peer *peer, const void *source, int64_t bytes)
{
    struct fs_buffer *batch = peer->batch;
    const int64_t size = (int64_t)sizeof(struct fs_wire_record) + bytes;
    if (!batch || size > fs_min(fs_eager_bytes, peer->batch_room) - batch->used)
        return NULL;
    struct fs_wire_record *record = (struct fs_wire_record *)extend(batch, size);
    fs_copy_run(record + 1, source, bytes);
    return record;
}

/* Shortens a strip to what the open batch, and one reply, can take. False if that is too little. */
static bool fit(const struct fs_peer *peer, const struct fs_encoder *encoder,
                struct fs_strip *strip)
{
    const int64_t room = fs_min(encoder->limit, peer->batch_room) - peer->batch->used -
                         (int64_t)sizeof encoder->record - (int64_t)sizeof(int64_t) -
                         FS_LARGEST_ELEMENT;
    int64_t bytes = encoder->has_source ? room : INT64_MAX;
    if (fs_has_result(encoder->record.kind)) {
        const int64_t framing = sizeof(struct fs_wire_header) + sizeof(struct fs_wire_answer);
        bytes = fs_min(bytes, encoder->limit - framing);
        /* Splitting the strip between two batches would cost a reply more. */
        if (peer->batch_results + fs_min(bytes, fs_strip_bytes(strip)) + framing >
            fs_settings.buffer_size)
            return false;
    }
    if (room < 0 || bytes < fs_min(strip->run, LEAST_PIECE))
        return false;
    if (strip->rows.index) {
        const int64_t per_row = (int64_t)sizeof(fs_offset) + (encoder->has_source ? strip->run : 0);
        strip->count = fs_max(1, fs_min(strip->count, room / per_row));
    }
    if (strip->run > bytes)
        bytes -= bytes % fs_element_size[encoder->record.element];
    fs_strip_limit(strip, bytes);
    return true;
}

/* Packing may scale the data, and a transfer that has waited for credit is packed by whichever
 * thread polls. */
static void pack(struct fs_encoder *encoder, struct fs_strip into)
{
    const unsigned mode = encoder->record.flags >> FS_WIRE_FP_SHIFT;
    const bool adopts =
        encoder->pack != fs_kernel_copy() && (mode != fs_fp_mode() || fegetexcept());
    fenv_t own;
    if (adopts)
        fs_fp_adopt(mode, &own);
    fs_cursor_read(&encoder->source, into, encoder->pack, encoder->operand);
    if (adopts)
        fesetenv(&own);
}

/* Copies a piece from the cache to the result, and adds the hash of exactly what was copied. The
 * cache may change meanwhile. */
static void guess(struct fs_buffer *batch, struct fs_wire_record *record,
                  struct fs_encoder *encoder, const struct fs_strip *piece)
{
    static char scratch[FS_LINE_BYTES];
    const int64_t bytes = fs_strip_bytes(piece);
    const struct fs_strip next = fs_cursor_peek(&encoder->source);
    char *packed = next.run >= bytes ? fs_row(&next.rows, 0) : scratch;
    encoder->line.index = fs_line_index(piece);
    const bool is_held = fs_lines_read(encoder->line, piece, FS_NO_STAMP, packed);
    fs_cursor_write(&encoder->source, fs_strip_flat(packed, bytes),
                    fs_kernel_for(FS_OPAQUE, is_held && packed == scratch ? FS_REPLACE : FS_NO_OP));
    if (!is_held)
        return;
    const struct fs_hash hash = fs_line_hash(packed, bytes);
    record->flags |= FS_WIRE_GUESSED;
    memcpy(extend(batch, sizeof hash), &hash, sizeof hash);
}

/* Leaves a strip's bytes where they are, if they are contiguous there and fill the batch. The last
 * strip is copied, since a signal or a request for an acknowledgement may want to share its batch.
 */
static bool add_as_tail(struct fs_buffer *batch, struct fs_encoder *encoder, int64_t bytes)
{
    if (!fs_fills_message(bytes) || !fs_suits_tail(batch->used, bytes) ||
        bytes == encoder->target.left || encoder->pack != fs_kernel_copy())
        return false;
    const struct fs_strip source = fs_cursor_peek(&encoder->source);
    if (source.run < bytes)
        return false;
    batch->tail = fs_row(&source.rows, 0);
    batch->used += batch->tail_bytes = bytes;
    fs_cursor_pass(&encoder->source, bytes, 1);
    return true;
}

static void add_strip(struct fs_peer *peer, struct fs_encoder *encoder,
                      const struct fs_strip *strip)
{
    struct fs_buffer *batch = peer->batch;
    const int64_t bytes = fs_strip_bytes(strip);
    struct fs_wire_record *record = (struct fs_wire_record *)extend(batch, sizeof *record);
    *record = encoder->record;
    record->offset = (intptr_t)strip->rows.at;
    record->run = (uint32_t)strip->run;
    record->count = (uint32_t)strip->count;
    if (strip->count == 1) {
        record->offset = (intptr_t)fs_row(&strip->rows, 0);
    } else if (strip->rows.index) {
        const int64_t index_bytes = strip->count * (int64_t)sizeof(fs_offset);
        record->flags |= FS_WIRE_INDEXED;
        memcpy(extend(batch, index_bytes), strip->rows.index, index_bytes);
    } else {
        record->flags |= FS_WIRE_STRIDED;
        memcpy(extend(batch, sizeof(int64_t)), &strip->rows.stride, sizeof(int64_t));
    }
    if (record->op == FS_COMPARE_SWAP) {
        const int size = fs_element_size[record->element];
        memcpy(extend(batch, size), encoder->operand, size);
    }
    if (encoder->guesses)
        guess(batch, record, encoder, strip);
    if (encoder->has_source && !add_as_tail(batch, encoder, bytes))
        pack(encoder, fs_strip_flat(extend(batch, bytes), bytes));
    if (fs_has_result(record->kind))
        peer->batch_results += bytes + (int64_t)sizeof(struct fs_wire_answer);
}

bool fs_batch_add_strips(struct fs_peer *peer, struct fs_encoder *encoder)
{
    while (encoder->target.left > 0) {
        if (!open_batch(peer))
            return false;
        struct fs_strip strip = fs_cursor_peek(&encoder->target);
        if (encoder->guesses)
            strip = fs_first_piece(strip, fs_element_size[encoder->record.element]);
        const bool fits = fit(peer, encoder, &strip);
        if (fits) {
            add_strip(peer, encoder, &strip);
            fs_cursor_pass(&encoder->target, strip.run, strip.count);
        }
        if (!fits || peer->batch->tail) {
            close_batch(peer, true, false);
            /* A large message moves only while its sender makes progress. */
            fs_wire->progress();
        }
    }
    return true;
}
