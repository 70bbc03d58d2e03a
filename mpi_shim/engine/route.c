/* The rules on how a transfer travels. The modules that this one calls carry out what they are
 * given. They may only find that a way is not available just then, or, in the cache's case, that it
 * has not been paying. The one exception is a short transfer that leaves with its lock's request,
 * which api/epoch/access.c decides because it knows the epoch. */
#include "mpi_shim/engine/route.h"

#include "mpi_shim/engine/cache/promise.h"
#include "mpi_shim/engine/cache/revalidate.h"
#include "mpi_shim/engine/memory/cma.h"
#include "mpi_shim/engine/memory/engine_window.h"
#include "mpi_shim/engine/memory/regions.h"
#include "mpi_shim/engine/node/mailbox.h"
#include "mpi_shim/engine/node/offload.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <errno.h>
#include <fenv.h>

/* From this length of a row on, it hardly counts that the kernel pins the row's pages. */
enum { LONG_ROW = 4 << 10 };
/* From this size on, the kernel's single copy makes up for its system call. */
enum { LARGE_COPY = 1 << 10 };
/* Sending fewer bytes takes no longer than hashing them. */
enum { LEAST_REVALIDATED = 2 << 10, LONG_PIECE = 256 };
/* Beside a longer get, the round trip that revalidates it does not count. */
enum { MOST_PROMISED = 4 << 20 };
/* Looking up and checking more takes longer than a round trip. */
enum { MOST_SHORT_PIECES = 256 };

/* The origin's side of a transfer that has only one there. */
static const struct fs_layout *local_layout(const struct fs_transfer *transfer)
{
    return transfer->action == FS_GET ? transfer->result_layout : transfer->source_layout;
}

static bool is_contiguous(const struct fs_transfer *transfer)
{
    return fs_layout_is_contiguous(transfer->target) &&
           fs_layout_is_contiguous(local_layout(transfer));
}

static bool has_long_rows(const struct fs_layout *layout, int64_t least)
{
    return fs_layout_is_contiguous(layout) || (!layout->lengths && layout->run >= least);
}

/* Rows that overlap at their destination would have to be written in order. */
static bool suits_adapter(const struct fs_transfer *transfer)
{
    const struct fs_layout *target = transfer->target, *local = local_layout(transfer);
    return transfer->action <= FS_GET && has_long_rows(target, fs_rdma->threshold) &&
           has_long_rows(local, fs_rdma->threshold) &&
           fs_layout_is_disjoint(transfer->action == FS_PUT ? target : local);
}

__attribute__((noinline)) static unsigned weigh_ways(const struct fs_window *window,
                                                     const struct fs_transfer *transfer)
{
    const int64_t bytes = transfer->target->size;
    const bool is_dynamic = window->memory == FS_DYNAMIC;
    unsigned ways = FS_BY_BATCHES;
    /* The target cannot refuse a bulk message, and a dynamic window may have to. */
    if (bytes >= fs_bulk_bytes && !is_dynamic && transfer->action <= FS_GET &&
        is_contiguous(transfer))
        ways |= FS_BY_BULK;
    if (!fs_rdma)
        return ways;
    /* A short transfer is not worth a round trip to change over. So in a burst of short puts only
     * the first goes by the adapter, and the others share batches. */
    if (suits_adapter(transfer))
        return ways | FS_ASK_FOR_KEY |
               (bytes < fs_rdma->threshold ? FS_BY_IDLE_ADAPTER : FS_BY_ADAPTER);
    /* A dynamic window may have a million regions, so only those that would gain are registered. */
    return is_dynamic ? ways : ways | FS_ASK_FOR_KEY;
}

/* Bursts of short transfers need the usual answer without the cost of a call. */
unsigned fs_route_ways(const struct fs_window *window, const struct fs_transfer *transfer)
{
    const bool has_choice = fs_rdma || transfer->target->size >= fs_bulk_bytes;
    return has_choice ? weigh_ways(window, transfer) : FS_BY_BATCHES;
}

/* A fetch of one element is an atomic, and always goes to its owner. Some elements have padding,
 * which a get must leave alone. Large gets that the adapter carries cost the target nothing. */
static bool suits_cache(const struct fs_transfer *transfer, unsigned ways)
{
    const int64_t bytes = transfer->target->size;
    return transfer->op == FS_NO_OP && fs_lines_capacity() > 0 &&
           (transfer->action == FS_GET ||
            (transfer->action == FS_FETCH && bytes > fs_element_size[transfer->element])) &&
           fs_kernel_for(transfer->element, FS_REPLACE) == fs_kernel_copy() &&
           !(ways & FS_BY_ADAPTER);
}

static int64_t count_rows(const struct fs_layout *layout)
{
    int64_t rows = fs_max(layout->listed, 1);
    for (int level = 0; level < layout->levels; level++)
        rows *= layout->level[level].count;
    return rows;
}

/* The cache takes a hash of each row, or of each line of dense rows, and sends it in a record. */
static bool has_long_pieces(const struct fs_layout *target)
{
    const int64_t run = target->lengths ? target->size / count_rows(target) : target->run;
    return run >= LONG_PIECE ||
           (!target->listed && target->level[0].stride >= run &&
            target->level[0].stride <= 8 * run && target->level[0].count * run >= LONG_PIECE);
}

static bool suits_revalidation(const struct fs_transfer *get)
{
    return get->target->size >= LEAST_REVALIDATED && has_long_pieces(get->target) &&
           fs_layout_is_disjoint(get->result_layout);
}

static bool suits_promise(const struct fs_layout *target)
{
    return target->size <= fs_min(MOST_PROMISED, fs_lines_capacity()) &&
           (count_rows(target) <= MOST_SHORT_PIECES || has_long_pieces(target));
}

static fs_ticket get_through_cache(struct fs_window *window, const struct fs_transfer *get,
                                   unsigned ways)
{
    fs_ticket ticket;
    if (fs_engine_window(window)->is_promised && suits_promise(get->target) &&
        fs_promise_get(window, get, &ticket))
        return ticket;
    if (suits_revalidation(get) && fs_revalidation_pays(window, get->target->size))
        return fs_revalidate(window, get);
    return fs_stream_transfer(window, get, ways);
}

__attribute__((noinline)) static fs_ticket transfer_remote(struct fs_window *window,
                                                           const struct fs_transfer *transfer)
{
    const unsigned ways = fs_route_ways(window, transfer);
    if (suits_cache(transfer, ways))
        return get_through_cache(window, transfer, ways);
    fs_promise_note(window, transfer);
    const fs_ticket ticket = fs_stream_transfer(window, transfer, ways);
    fs_promise_note(window, transfer);
    return ticket;
}

/* The kernel pins pages for every row, so short rows are always worth offering to the owner. Long
 * ones are offered if the owner is waiting, except for a large put or get: the kernel copies that
 * once, and the mailbox would copy it twice. */
static bool suits_mailbox(const struct fs_transfer *transfer, bool owner_is_waiting)
{
    if (fs_settings.private_copy != FS_PRIVATE_AUTO)
        return fs_settings.private_copy == FS_PRIVATE_MAILBOX;
    if (!has_long_rows(transfer->target, LONG_ROW))
        return true;
    return owner_is_waiting && (transfer->action > FS_GET || transfer->target->size < LARGE_COPY);
}

/* The kernel does whatever the owner has not taken from its mailbox. */
__attribute__((noinline)) static void transfer_private(const struct fs_transfer *transfer,
                                                       char *there, int mate)
{
    struct fs_origin origin;
    struct fs_cursor target;
    fs_origin_start(&origin, transfer);
    fs_cursor_start(&target, there, transfer->target);
    if (suits_mailbox(transfer, fs_mailbox_call(mate)))
        fs_mailbox_offer(&origin, &target, mate);
    if (fs_cma_continue(&origin, &target, mate))
        return;
    const int rank = fs_node_arena(mate)->peer;
    if (errno == ESRCH)
        fs_die("lost rank %d: its process has ended", rank);
    fs_die("cannot %s the window of rank %d at %p: %s; if that memory is valid, set "
           "FARSIDE_CROSS_MEMORY=off",
           fs_has_source(transfer) ? "write" : "read", rank, fs_at(there, transfer->target->low),
           strerror(errno));
}

static bool suits_offload(const struct fs_transfer *transfer)
{
    return transfer->target->size >= FS_OFFLOAD_LEAST && transfer->action != FS_FETCH &&
           (transfer->action == FS_GET || fs_has_source(transfer)) && is_contiguous(transfer);
}

/* Attached memory can be of any kind, so the path is found for each transfer. */
__attribute__((noinline)) static void transfer_dynamic(struct fs_window *window,
                                                       const struct fs_transfer *transfer)
{
    const struct fs_layout *target = transfer->target;
    const struct fs_member member = fs_member(window, transfer->rank);
    const int mate = member.mate;
    char *there = fs_at(NULL, transfer->displacement);
    if (!fs_regions_cover(member.control, mate, transfer->displacement, target)) {
        const int64_t first = (intptr_t)fs_at(there, target->low);
        if (!fs_member_field(window, FS_UNCHECKED, transfer->rank) ||
            !fs_cma_transfer(transfer, there, mate))
            fs_window_set_fault(window, transfer->rank, first,
                                fs_regions_just_detached(member.control, mate, first));
        return;
    }
    char *low = fs_at(there, target->low);
    if (mate != fs_node.mate)
        low = fs_node_map(mate, (intptr_t)low, target->high - target->low);
    if (low)
        fs_direct_transfer(transfer, fs_at(low, -target->low), there, mate);
    else
        transfer_private(transfer, there, mate);
}

static fs_ticket route(struct fs_window *window, const struct fs_transfer *transfer)
{
    const struct fs_member member = fs_member(window, transfer->rank);
    char *there = fs_at(member.base, transfer->displacement);
    fs_assert(transfer->target->size > 0 && fs_kernel_for(transfer->element, transfer->op));
    fs_assert(window->memory == FS_DYNAMIC ||
              (transfer->displacement + transfer->target->low >= 0 &&
               transfer->displacement + transfer->target->high <=
                   fs_member_size(window, transfer->rank)));
    if (member.path == FS_PATH_REMOTE)
        return transfer_remote(window, transfer);
    if (fs_engine_window(window)->may_overtake)
        fs_stream_flush(fs_member_peer(window, transfer->rank));
    fs_before_copy();
    if (window->memory == FS_DYNAMIC)
        transfer_dynamic(window, transfer);
    else if (member.path == FS_PATH_PRIVATE)
        transfer_private(transfer, there, member.mate);
    else if (!suits_offload(transfer) || member.map != member.base ||
             !fs_offload_transfer(transfer, there, member.mate))
        fs_direct_transfer(transfer, fs_at(member.map, transfer->displacement), there, member.mate);
    return FS_DONE;
}

__attribute__((noinline)) static fs_ticket route_without_traps(struct fs_window *window,
                                                               const struct fs_transfer *transfer)
{
    fenv_t own;
    feholdexcept(&own);
    const fs_ticket ticket = route(window, transfer);
    fesetenv(&own);
    return ticket;
}

fs_ticket fs_route_transfer(struct fs_window *window, const struct fs_transfer *transfer)
{
    /* Nobody else would trap on this accumulate, so its origin does not either. */
    if (fs_is_floating(transfer) && fegetexcept())
        return route_without_traps(window, transfer);
    return route(window, transfer);
}

char *fs_route_mapping(const struct fs_window *common, int rank)
{
    const struct fs_engine_window *window = (const struct fs_engine_window *)common;
    if (common->memory == FS_DYNAMIC || window->may_overtake)
        return NULL;
    const struct fs_member member = fs_member(common, rank);
    return member.path == FS_PATH_SHARED && fs_member_size(common, rank) > 0 ? member.map : NULL;
}
