/* Creates and frees windows. One costs no descriptor, mapping or communicator, and mostly nothing
 * that grows with the number of its members. */
#include "mpi_shim/engine/create.h"

#include "mpi_shim/engine/cache/promise.h"
#include "mpi_shim/engine/memory/arena.h"
#include "mpi_shim/engine/node/mailbox.h"
#include "mpi_shim/engine/node/shared_table.h"
#include "mpi_shim/engine/placement.h"
#include "mpi_shim/engine/remote/driver.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/engine/wire/choice.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The members that are on this node, this one among them, in the order of their ranks. */
struct mates {
    int count;
    struct mate {
        int rank, mate;
    } * list;
};

static struct mates find_mates(const struct fs_member_values *all)
{
    struct mates mates = {0, fs_realloc(NULL, fs_node.size, sizeof *mates.list)};
    const int64_t *shifts = all->each[FS_PEER_SHIFT];
    for (int rank = 0; shifts && rank < all->count; rank++)
        if (fs_node.homes[rank + shifts[rank]].mate >= 0)
            mates.list[mates.count++] =
                (struct mate){rank, fs_node.homes[rank + shifts[rank]].mate};
    for (int mate = 0; !shifts && mate < fs_node.size; mate++) {
        const int64_t rank = fs_node.peers[mate] - all->least[FS_PEER_SHIFT];
        if (rank >= 0 && rank < all->count)
            mates.list[mates.count++] = (struct mate){(int)rank, mate};
    }
    return mates;
}

/* Collective. One member on each node fills the table, and they take turns so that no arena has
 * them all. Null if there is nobody to share with, or no room. */
static char *share_table(struct fs_members *members, const struct fs_exchange *exchange,
                         struct mates mates, int64_t bytes)
{
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): this rank is among the mates
    const struct mate maker = mates.list[exchange->values.least[FS_WINDOW_ID] % mates.count];
    char *arena = (char *)fs_node_arena(maker.mate), *table = NULL;
    if (maker.rank == exchange->rank && mates.count > 1)
        table = fs_shared_table_make(bytes, mates.count);
    if (table)
        fs_members_set_table(members, &exchange->values, table, true);
    atomic_thread_fence(memory_order_seq_cst);
    int64_t *places = fs_exchange_words(exchange, table ? table - arena : -1);
    atomic_thread_fence(memory_order_seq_cst);
    table = places[maker.rank] < 0 ? NULL : arena + places[maker.rank];
    free(places);
    return table;
}

static void store_members(struct fs_engine_window *window, struct fs_exchange *exchange,
                          struct mates mates)
{
    struct fs_members *members = &window->common.members;
    const int64_t bytes = fs_members_plan(members, &exchange->values, !exchange->is_small);
    if (bytes == 0)
        return;
    if (!exchange->is_small && fs_job.nodes < fs_job.size)
        window->table = share_table(members, exchange, mates, bytes);
    window->table_is_shared = window->table;
    if (!window->table)
        window->table = fs_calloc(1, bytes);
    fs_members_set_table(members, &exchange->values, window->table, !window->table_is_shared);
}

/* The program may give a mate's part to MPI as a buffer. If it did so with an earlier window there,
 * and the mate has returned those pages since, the library's cache of registrations still points at
 * the old ones. Such caches watch for this call, which leaves shared memory's contents alone. */
static void expire_registrations(const struct fs_window *window, int rank)
{
    const struct fs_member member = fs_member(window, rank);
    const int64_t size = fs_member_size(window, rank);
    if (rank == window->rank || member.path != FS_PATH_SHARED || size == 0 ||
        !fs_node_arena(member.mate)->has_returned_pages)
        return;
    const uintptr_t within = (uintptr_t)member.map % sysconf(_SC_PAGESIZE);
    madvise(member.map - within, size + within, MADV_DONTNEED);
}

/* Without a thread, legal programs hang. By now the other networks and the MPI library's own
 * windows have been tried. */
static void check_progress(void)
{
    if (fs_wire_choice.wire->bypasses_mpi || fs_job.multiple ||
        fs_settings.progress == FS_PROGRESS_NONE)
        return;
    if (fs_wire_choice.failed)
        fs_die("a window needs messages, but %s fails on every network (%s). Set FARSIDE_WIRE=mpi",
               fs_wire_choice.failed->title, fs_wire_choice.failure);
    fs_die("a window needs the progress thread, which needs MPI_THREAD_MULTIPLE. Link Farside "
           "before MPI, or ask MPI_Init_thread for that level. FARSIDE_PROGRESS=none does without "
           "the thread, if no target computes or waits in MPI while it is addressed");
}

/* Collective, once all members have their memory. */
static void open_window(struct fs_engine_window *window, struct fs_exchange *exchange)
{
    struct fs_window *common = &window->common;
    const struct fs_member_values *all = &exchange->values;
    fs_exchange_gather(exchange);
    const struct mates mates = find_mates(all);
    store_members(window, exchange, mates);
    if (!window->control && !exchange->is_small && all->most[FS_SYMMETRIC] != FS_ANY &&
        !fs_values_differ(all, FS_SYMMETRIC)) {
        common->symmetric_place = all->most[FS_SYMMETRIC];
        common->symmetric_size = all->most[FS_SIZE];
    }
    for (int i = 0; fs_job.rdma && !window->maps && i < mates.count; i++)
        expire_registrations(common, mates.list[i].rank);
    free(mates.list);

    if (common->size > 1 && (all->most[FS_NEEDS_MESSAGES] || fs_values_differ(all, FS_NODE))) {
        check_progress();
        fs_driver_activate(exchange->comm);
        /* Every member can load and store in a shared window, and those pass no gate. */
        common->has_gates = window->control && !window->maps && !all->most[FS_IN_STEP];
    }
    if (window->own.path == FS_PATH_PRIVATE)
        fs_mailbox_open();
    fs_promise_set(common, fs_settings.cache == FS_CACHE_BARRIER);
    fs_stream_publish_members(window);
}

struct fs_window *fs_engine_create(MPI_Comm comm, const struct fs_window_spec *spec)
{
    static atomic_uint created;
    struct fs_engine_window *window = fs_calloc(1, sizeof *window);
    struct fs_window *common = &window->common;
    common->number = (int)(++created % INT32_MAX);
    /* The program may have filled the memory already, and then needs no barrier after this call. */
    if (spec->memory == FS_GIVEN)
        fs_arena_collapse();
    fs_promise_synchronize();
    fs_driver_expect_peers();
    struct fs_exchange exchange = fs_exchange_begin(comm, common->number);
    common->rank = exchange.rank;
    common->size = exchange.values.count;
    common->memory = spec->memory;
    common->homes = fs_node.homes;
    window->maps = spec->maps;
    /* MPI promises no order between windows, and ARMCI's, which have no epochs, need it. */
    window->may_overtake =
        !spec->epochs && !spec->must_share && fs_node.size > 1 && !fs_node.cross_memory;

    const bool placed = fs_place_window(window, spec, &exchange);
    if (placed)
        open_window(window, &exchange);
    fs_exchange_end(&exchange);
    fs_promise_synchronize();
    if (!placed) {
        fs_engine_destroy(common);
        return NULL;
    }
    fs_debug(WINDOW, "created window %d of %d ranks, with %lld bytes here at %p", common->number,
             common->size, (long long)window->own.size, (void *)window->own.base);
    return common;
}

void fs_engine_destroy(struct fs_window *common)
{
    struct fs_engine_window *window = fs_engine_window(common);
    fs_debug(WINDOW, "freeing window %d", common->number);
    if (window->has_lines)
        fs_lines_drop(common->number);
    fs_unplace_window(window);
    fs_members_free(&common->members);
    if (window->table_is_shared)
        fs_shared_table_release(window->table);
    else
        free(window->table);
    free(window->ungated);
    free(window->mates);
    free(window);
}
