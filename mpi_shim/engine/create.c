/* A window costs one exchange of member records, and no descriptor, mapping or communicator. */
#include "mpi_shim/engine/create.h"

#include "mpi_shim/engine/memory/arena.h"
#include "mpi_shim/engine/memory/regions.h"
#include "mpi_shim/engine/node/mailbox.h"
#include "mpi_shim/engine/remote/driver.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/range_check.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool add_control(struct fs_engine_window *window)
{
    const int64_t size = (int64_t)sizeof(struct fs_control) +
                         (FS_SIGNAL_POST + window->common.size) * (int64_t)sizeof(atomic_int);
    window->control = fs_memory_allocate(size, 0);
    if (!window->control)
        return false;
    memset(window->control, 0, size);
    if (fs_node_map(fs_node.mate, (intptr_t)window->control, size))
        window->own.control = (char *)window->control - (char *)fs_node_arena(fs_node.mate);
    return true;
}

/* `own.path` is how mates reach this member, and so whether it needs messages with them. */
static bool prepare(struct fs_engine_window *window, const struct fs_window_spec *spec)
{
    struct fs_member *own = &window->own;
    void *base = spec->base;
    if (spec->memory == FS_ALLOCATED && spec->size > 0)
        base = (spec->must_share ? fs_arena_allocate : fs_memory_allocate)(spec->size,
                                                                           spec->alignment);
    *own = (struct fs_member){.base = (intptr_t)base,
                              .size = spec->size,
                              .peer = fs_job.rank,
                              .unit = spec->unit,
                              .control = -1,
                              .unchecked = spec->memory == FS_DYNAMIC && !fs_range_check_is_on()};
    if (spec->local_failure || (spec->memory == FS_ALLOCATED && spec->size > 0 && !base))
        return false;
    if (spec->epochs && !add_control(window))
        return false;

    const bool mapped =
        spec->memory != FS_DYNAMIC &&
        (spec->maps || spec->size == 0 || fs_node_map(fs_node.mate, own->base, own->size));
    if (spec->epochs && own->control < 0)
        own->path = FS_PATH_REMOTE;
    else if (!mapped)
        own->path = fs_node.cross_memory ? FS_PATH_PRIVATE : FS_PATH_REMOTE;
    return fs_stream_expose(window);
}

/* The program may give a mate's part to MPI as a buffer. If it did so with an earlier window there,
 * and the mate has returned those pages since, the library's cache of registrations still points at
 * the old ones. Such caches watch for this call, which leaves shared memory's contents alone. */
static void expire_registrations(const struct fs_member *member)
{
    if (!fs_job.rdma || !member->map || !fs_node_arena(member->mate)->has_returned_pages)
        return;
    const uintptr_t within = (uintptr_t)member->map % sysconf(_SC_PAGESIZE);
    madvise(member->map - within, member->size + within, MADV_DONTNEED);
}

/* Turns the members' own records into how each is reached from here. Returns whether the window
 * needs messages, which is the same on every member. */
static bool find_paths(const struct fs_window *window, struct fs_member *members, char *const *maps)
{
    bool messages = false;
    for (int rank = 0; rank < window->size; rank++) {
        struct fs_member *member = &members[rank];
        member->mate = (int16_t)fs_node_mate_of(member->peer);
        if (member->mate < 0)
            member->path = FS_PATH_REMOTE;
        messages |= member->path == FS_PATH_REMOTE && window->size > 1;
        if (rank == window->rank) {
            member->path = FS_PATH_SHARED;
            member->map = (char *)member->base;
        } else if (member->path == FS_PATH_SHARED) {
            member->map = maps ? maps[rank] : fs_node_map(member->mate, member->base, member->size);
            if (!maps)
                expire_registrations(member);
        }
    }
    return messages;
}

/* Without a thread, legal programs hang. Where the thread level was left alone for the sake of a
 * wire that then failed, the remedy is certain. */
static void check_progress(void)
{
    static atomic_bool warned;
    if (fs_job.wire_sleeps || fs_job.multiple || fs_settings.progress == FS_PROGRESS_NONE)
        return;
    if (fs_job.ucx_failure)
        fs_die("a window needs messages, but UCX fails (%s), and it is too late to give the other "
               "wire its thread. Set FARSIDE_WIRE=mpi",
               fs_job.ucx_failure);
    if (fs_job.rank == 0 && !atomic_exchange(&warned, true))
        fs_say("warning: no progress thread, because MPI lacks MPI_THREAD_MULTIPLE; a transfer "
               "hangs for as long as its target computes or waits in its own MPI calls. Link "
               "Farside before MPI, or set FARSIDE_PROGRESS=none to accept this");
}

struct fs_window *fs_engine_create(MPI_Comm comm, const struct fs_window_spec *spec)
{
    static atomic_uint created;
    struct fs_engine_window *window = fs_calloc(1, sizeof *window);
    struct fs_window *common = &window->common;
    PMPI_Comm_rank(comm, &common->rank);
    PMPI_Comm_size(comm, &common->size);
    common->number = (int)(++created % INT32_MAX);
    common->memory = spec->memory;
    /* MPI promises no order between windows, and ARMCI's, which have no epochs, need it. */
    window->may_overtake =
        !spec->epochs && !spec->must_share && fs_node.size > 1 && !fs_node.cross_memory;
    common->copyable = spec->memory != FS_DYNAMIC && !window->may_overtake;
    const bool prepared = prepare(window, spec);

    struct fs_member *members = fs_calloc(common->size, sizeof *members);
    members[common->rank] = window->own;
    members[common->rank].failed = !prepared;
    struct fs_collective exchange = {.comm = comm, .purpose = FS_EXCHANGE};
    atomic_thread_fence(memory_order_seq_cst);
    PMPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, members, sizeof *members, MPI_BYTE, comm,
                    &exchange.request);
    fs_await_explained(
        fs_collective_has_ended, fs_collective_explain, &exchange,
        (struct fs_awaited){"the other ranks to create a window", -1, common->number});

    bool failed = false;
    for (int rank = 0; rank < common->size; rank++)
        failed |= members[rank].failed;
    window->own.failed = !prepared;
    if (failed) {
        free(members);
        fs_engine_destroy(common);
        return NULL;
    }
    if (find_paths(common, members, spec->maps)) {
        check_progress();
        fs_driver_activate(comm);
    }
    if (window->own.path == FS_PATH_PRIVATE)
        fs_mailbox_open();
    fs_stream_set_members(window, members);
    fs_debug(WINDOW, "created window %d of %d ranks, with %lld bytes here at %p", common->number,
             common->size, (long long)window->own.size, (void *)window->own.base);
    return common;
}

void fs_engine_destroy(struct fs_window *common)
{
    struct fs_engine_window *window = fs_engine_window(common);
    struct fs_member *members = common->member;
    fs_debug(WINDOW, "freeing window %d", common->number);
    if (!window->own.failed)
        fs_stream_set_members(window, NULL);
    if (window->control)
        fs_regions_free(window->control);
    fs_memory_release(window->control);
    if (common->memory == FS_ALLOCATED)
        fs_memory_release((void *)window->own.base);
    free(members);
    free(window);
}
