#include "mpi_shim/engine/mailbox.h"

#include "mpi_shim/engine/node.h"
#include "mpi_shim/runtime/clock.h"

#include <sched.h>

/* Only the owner goes from OFFERED to TAKEN and on to SERVED. The rest is the origin's. */
enum { EMPTY, FILLING, OFFERED, TAKEN, SERVED };
enum { MOST_PIECES = 512, MOST_BYTES = 32 << 10 };
/* What the kernel takes for a row, and the length from which it beats copying twice. */
enum { ROW_COST = 500, LONG_ROW = 4 << 10 };
/* A mate that says it is listening may still have lost its core. */
static const int64_t LISTENER_PATIENCE = 20 * FS_MICROSECOND;

struct piece {
    char *at;
    int64_t stride;
    int32_t run, count;
};

/* Short offers touch few cache lines: `data` has the pieces' bytes, source and then result. */
struct mailbox {
    _Alignas(64) atomic_int listeners;
    _Alignas(64) atomic_int state;
    uint8_t action, op, element;
    int count, bytes;
    struct piece pieces[MOST_PIECES];
    char operand[FS_LARGEST_ELEMENT];
    _Alignas(64) char data[2 * MOST_BYTES];
};
_Static_assert(sizeof(struct mailbox) <= FS_MAILBOX_BYTES, "the arena's header has no room");

static struct mailbox *mailbox_of(int mate)
{
    return (struct mailbox *)fs_node_arena(mate)->mailbox;
}

static bool change(struct mailbox *box, int from, int to)
{
    return box->state == from && atomic_compare_exchange_strong(&box->state, &from, to);
}

static char *results_of(struct mailbox *box)
{
    return box->data + (box->op == FS_NO_OP ? 0 : box->bytes);
}

static bool serve(void)
{
    struct mailbox *box = mailbox_of(fs_node.mate);
    if (!change(box, OFFERED, TAKEN))
        return false;
    struct fs_layout target, flat;
    struct fs_transfer transfer = {.action = box->action,
                                   .op = box->op,
                                   .element = box->element,
                                   .target = &target,
                                   .source_layout = &flat,
                                   .result_layout = &flat,
                                   .source = box->data,
                                   .operand = box->operand,
                                   .result = results_of(box)};
    for (const struct piece *piece = box->pieces; piece < box->pieces + box->count; piece++) {
        fs_layout_contiguous(&target, piece->run);
        fs_layout_repeat(&target, piece->count, piece->stride);
        fs_layout_contiguous(&flat, target.size);
        fs_direct_transfer(&transfer, piece->at, piece->at, fs_node.mate);
        transfer.source = fs_at(transfer.source, flat.size);
        transfer.result = fs_at(transfer.result, flat.size);
    }
    atomic_store_explicit(&box->state, SERVED, memory_order_release);
    return true;
}

static void listen(int change) { mailbox_of(fs_node.mate)->listeners += change; }

void fs_mailbox_open(void)
{
    static const struct fs_listener listener = {listen, serve};
    fs_progress_add_listener(&listener);
}

/* Returns the number of rows. */
static int64_t fill(struct mailbox *box, struct fs_origin *origin, struct fs_cursor *target)
{
    const struct fs_transfer *transfer = origin->transfer;
    const int size = fs_element_size[transfer->element], room = MOST_BYTES - MOST_BYTES % size;
    int64_t rows = 0;
    int count = 0, bytes = 0;
    while (target->left > 0 && count < MOST_PIECES && bytes < room) {
        struct fs_strip strip = fs_cursor_peek(target);
        if (strip.rows.index)
            strip.count = 1;
        fs_strip_limit(&strip, room - bytes);
        fs_cursor_pass(target, strip.run, strip.count);
        box->pieces[count++] = (struct piece){fs_row(&strip.rows, 0), strip.rows.stride,
                                              (int32_t)strip.run, (int32_t)strip.count};
        bytes += (int)fs_strip_bytes(&strip);
        rows += strip.count;
    }
    box->action = transfer->action;
    box->op = transfer->op;
    box->element = transfer->element;
    box->count = count;
    box->bytes = bytes;
    if (transfer->op >= FS_COMPARE_SWAP)
        memcpy(box->operand, transfer->operand, size);
    if (fs_has_source(transfer))
        fs_cursor_read(&origin->source, fs_strip_flat(box->data, bytes), fs_kernel_copy(), NULL);
    return rows;
}

/* Two ranks that transfer to each other at once each serve the other meanwhile. */
static bool change_within(struct mailbox *box, int from, int to, int64_t patience)
{
    for (const int64_t start = fs_now(); !change(box, from, to); serve())
        if (fs_now() - start > patience)
            return false;
    return true;
}

static bool offer_once(struct mailbox *box, struct fs_origin *origin, struct fs_cursor *target)
{
    if (!change_within(box, EMPTY, FILLING, LISTENER_PATIENCE))
        return false;
    const struct fs_cursor source_before = origin->source, target_before = *target;
    const int64_t rows = fill(box, origin, target);
    atomic_store_explicit(&box->state, OFFERED, memory_order_release);
    const int64_t patience = rows * ROW_COST + (box->listeners > 0 ? LISTENER_PATIENCE : 0);
    while (!change_within(box, SERVED, FILLING, patience)) {
        if (change(box, OFFERED, EMPTY)) {
            origin->source = source_before;
            *target = target_before;
            return false;
        }
        sched_yield();
    }
    if (fs_has_result(origin->transfer->action))
        fs_cursor_write(&origin->result, fs_strip_flat(results_of(box), box->bytes),
                        fs_kernel_for(origin->transfer->element, FS_REPLACE));
    atomic_store_explicit(&box->state, EMPTY, memory_order_release);
    return true;
}

void fs_mailbox_offer(struct fs_origin *origin, struct fs_cursor *target, int mate)
{
    struct mailbox *box = mailbox_of(mate);
    const struct fs_transfer *transfer = origin->transfer;
    const struct fs_layout *layout = transfer->target;
    const bool long_rows = !layout->lengths && layout->run >= LONG_ROW;
    if (long_rows && transfer->action <= FS_GET)
        return;
    if ((long_rows || fs_layout_is_contiguous(layout)) && box->listeners == 0)
        return;
    while (target->left > 0 && offer_once(box, origin, target))
        continue;
}
