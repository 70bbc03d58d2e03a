#include "mpi_shim/engine/engine.h"

#include "mpi_shim/engine/arena.h"
#include "mpi_shim/engine/cma.h"
#include "mpi_shim/engine/create.h"
#include "mpi_shim/engine/cross.h"
#include "mpi_shim/engine/direct.h"
#include "mpi_shim/engine/epoch.h"
#include "mpi_shim/engine/errand.h"
#include "mpi_shim/engine/regions.h"
#include "mpi_shim/engine/segment.h"
#include "mpi_shim/engine/stream.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Attached memory can be of any kind, so the path is found for each transfer. */
__attribute__((noinline)) static void transfer_dynamic(struct fs_window *window,
                                                       const struct fs_transfer *transfer)
{
    const struct fs_layout *target = transfer->target;
    const int mate = window->member[transfer->rank].mate;
    char *there = fs_at(NULL, transfer->displacement);
    if (!fs_regions_cover(fs_control_of(window, transfer->rank), mate, transfer->displacement,
                          target)) {
        if (!window->member[transfer->rank].unchecked || !fs_cma_transfer(transfer, there, mate))
            fs_window_set_fault(window, transfer->rank, (intptr_t)fs_at(there, target->low));
        return;
    }
    char *low = fs_at(there, target->low);
    if (mate != fs_node.mate)
        low = fs_node_map(mate, (intptr_t)low, target->high - target->low);
    if (low)
        fs_direct_transfer(transfer, fs_at(low, -target->low), there, mate);
    else
        fs_cross_transfer(transfer, there, mate);
}

fs_ticket fs_engine_transfer(struct fs_window *window, const struct fs_transfer *transfer)
{
    const struct fs_member *member = &window->member[transfer->rank];
    char *there = fs_at((void *)member->base, transfer->displacement);
    if (member->path == FS_PATH_MESSAGES)
        return fs_stream_transfer(window, transfer);
    if (fs_engine_window(window)->may_overtake)
        fs_stream_flush(member->peer);
    fs_before_copy();
    if (window->memory == FS_DYNAMIC)
        transfer_dynamic(window, transfer);
    else if (member->path == FS_PATH_CROSS)
        fs_cross_transfer(transfer, there, member->mate);
    else if (transfer->target->size < FS_ERRAND_LEAST || member->map != (char *)member->base ||
             !fs_errand_share(transfer, there, member->mate))
        fs_direct_transfer(transfer, fs_at(member->map, transfer->displacement), there,
                           member->mate);
    return FS_DONE;
}

/* A mapping starts on a page. For more, each member moves its own to an address that it reserves.
 */
static void *share(MPI_Comm comm, int64_t size, int64_t alignment)
{
    char *block = fs_segment_share(comm, size, NULL);
    const int64_t page = sysconf(_SC_PAGESIZE), pages = (size + page - 1) & -page;
    if (!block || alignment <= page)
        return block;
    char *space = mmap(NULL, pages + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!fs_all(comm, space != MAP_FAILED)) {
        if (space != MAP_FAILED)
            munmap(space, pages + alignment);
        munmap(block, size);
        return NULL;
    }
    const int64_t before = -(intptr_t)space & (alignment - 1);
    block = (char *)syscall(SYS_mremap, block, pages, pages, MREMAP_MAYMOVE | MREMAP_FIXED,
                            space + before);
    if (block == MAP_FAILED)
        fs_die("cannot align a shared window: %s", strerror(errno));
    munmap(space, before);
    munmap(block + pages, alignment - before);
    return block;
}

static void stop(void)
{
    fs_stream_stop();
    /* A program may go on using memory that it never freed. */
    fs_node_stop(!fs_arena_stop());
}

const char *fs_engine_start(struct fs_runtime *runtime, int progress)
{
    fs_node_start();
    if (fs_node.span)
        fs_arena_start((char *)(fs_node_arena(fs_node.mate) + 1),
                       fs_node.span - (int64_t)sizeof(struct fs_arena_header));
    fs_stream_start(progress);
    fs_errands_start();
    runtime->backend = (struct fs_backend){
        .create = fs_engine_create,
        .destroy = fs_engine_destroy,
        .transfer = fs_engine_transfer,
        .test = fs_stream_test,
        .wait = fs_stream_wait,
        .flush = fs_stream_flush,
        .last_ticket = fs_stream_last_ticket,
        .stop = stop,
        .lock = fs_epoch_lock,
        .unlock = fs_epoch_unlock,
        .signal = fs_epoch_signal,
        .collect = fs_epoch_collect,
        .attach = fs_regions_attach,
        .detach = fs_regions_detach,
        .allocate = fs_arena_allocate,
        .release = fs_arena_release,
        .share = share,
    };
    if (fs_node.addressable)
        runtime->first_neighbour = fs_node.peers[0];
    if (fs_node.size == 1)
        return "none (alone on its node, or sharing is off or refused)";
    return fs_node.cross_memory ? "arenas, and cross-memory attach for other memory"
                                : "arenas, and messages for other memory";
}
