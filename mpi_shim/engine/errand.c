#include "mpi_shim/engine/errand.h"

#include "mpi_shim/engine/direct.h"
#include "mpi_shim/engine/node.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/progress.h"

/* The longest that a helper is kept from noticing that its own wait is over. */
enum { LONGEST_ERRAND = 1 << 20 };

/* Only a helper goes from POSTED to TAKEN and on to DONE. The rest is the origin's. */
enum { EMPTY, HELD, POSTED, TAKEN, DONE };

struct part {
    char *target, *local;
    int64_t bytes;
    int mate;
    uint8_t action, op, element;
    _Alignas(16) char operand[FS_LARGEST_ELEMENT];
};

struct errand {
    atomic_int state;
    struct part part;
};
_Static_assert(sizeof(struct errand) <= FS_ERRAND_BYTES, "the arena's header has no room");

static struct errand *node_errand(void) { return (struct errand *)fs_node_arena(0)->errand; }

/* A rank that shares its core has no time to spare, and might lose the core half-way. */
static bool is_possible(void) { return fs_node.addressable && fs_node.size > 1 && !fs_job.crowded; }

static bool in_arenas(const char *address)
{
    return (uintptr_t)address - (uintptr_t)fs_node.arenas < (uint64_t)fs_node.span * fs_node.size;
}

static void run(const struct part *part)
{
    struct fs_layout flat;
    fs_layout_contiguous(&flat, part->bytes);
    const struct fs_transfer transfer = {.action = part->action,
                                         .op = part->op,
                                         .element = part->element,
                                         .target = &flat,
                                         .source_layout = &flat,
                                         .result_layout = &flat,
                                         .source = part->local,
                                         .operand = part->operand,
                                         .result = part->local};
    fs_direct_transfer(&transfer, part->target, part->target, part->mate);
}

static bool help(void)
{
    struct errand *errand = node_errand();
    if (!fs_node_change(&errand->state, POSTED, TAKEN))
        return false;
    run(&errand->part);
    atomic_store_explicit(&errand->state, DONE, memory_order_release);
    return true;
}

void fs_errands_start(void)
{
    if (is_possible())
        fs_progress_set_chore(help);
}

static struct part cut(struct part *rest, int64_t bytes)
{
    struct part first = *rest;
    first.bytes = bytes;
    rest->target += bytes;
    rest->local += bytes;
    rest->bytes -= bytes;
    return first;
}

static bool is_done(void *errand) { return ((struct errand *)errand)->state == DONE; }

/* Serves the start of `rest`. Returns whether anyone helped. */
static bool share_once(struct errand *errand, struct part *rest)
{
    const int grain = 64 * fs_element_size[rest->element];
    const int64_t half = fs_min(rest->bytes / 2, LONGEST_ERRAND) / grain * grain;
    const struct part own = cut(rest, half);
    struct part after = *rest;
    errand->part = cut(&after, half);
    atomic_store_explicit(&errand->state, POSTED, memory_order_release);
    run(&own);
    if (fs_node_change(&errand->state, POSTED, HELD))
        return false;
    fs_await(is_done, errand, (struct fs_awaited){"a node-mate's part of a transfer", -1, -1});
    *rest = after;
    return true;
}

bool fs_errand_share(const struct fs_transfer *transfer, char *there, int mate)
{
    const bool get = transfer->action == FS_GET;
    const struct fs_layout *target = transfer->target,
                           *local = get ? transfer->result_layout : transfer->source_layout;
    if (!is_possible() || transfer->action == FS_FETCH || (!get && !fs_has_source(transfer)) ||
        !fs_layout_is_contiguous(target) || !fs_layout_is_contiguous(local))
        return false;
    struct part rest = {.target = fs_at(there, target->offset),
                        .local = fs_at(get ? transfer->result : transfer->source, local->offset),
                        .bytes = target->size,
                        .mate = mate,
                        .action = transfer->action,
                        .op = transfer->op,
                        .element = transfer->element};
    struct errand *errand = node_errand();
    if (!in_arenas(rest.target) || !in_arenas(rest.local) ||
        fs_ranges_overlap(rest.target, rest.bytes, rest.local, rest.bytes) ||
        !fs_node_change(&errand->state, EMPTY, HELD))
        return false;
    if (transfer->op >= FS_COMPARE_SWAP)
        memcpy(rest.operand, transfer->operand, fs_element_size[transfer->element]);
    while (rest.bytes >= FS_ERRAND_LEAST && share_once(errand, &rest))
        continue;
    atomic_store_explicit(&errand->state, EMPTY, memory_order_release);
    if (rest.bytes > 0)
        run(&rest);
    return true;
}
