/* Starts and stops the engine's parts, and presents them as the operations of window.h. */
#include "mpi_shim/engine/engine.h"

#include "mpi_shim/engine/cache/promise.h"
#include "mpi_shim/engine/create.h"
#include "mpi_shim/engine/epoch.h"
#include "mpi_shim/engine/memory/arena.h"
#include "mpi_shim/engine/memory/regions.h"
#include "mpi_shim/engine/node/offload.h"
#include "mpi_shim/engine/node/sharing.h"
#include "mpi_shim/engine/remote/driver.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/engine/route.h"
#include "mpi_shim/engine/wire/choice.h"

static void stop(void)
{
    fs_promise_synchronize();
    fs_stream_stop();
    fs_node_stop();
}

static int path_of(const struct fs_window *window, int rank)
{
    return fs_member(window, rank).path;
}

static struct fs_traffic traffic(void)
{
    return (struct fs_traffic){fs_wire_sent.messages, fs_wire_sent.bytes, FS_PATH_REMOTE,
                               fs_wire_sent.rdma_transfers, fs_wire_sent.rdma_bytes};
}

static const struct fs_backend backend = {
    .create = fs_engine_create,
    .destroy = fs_engine_destroy,
    .transfer = fs_route_transfer,
    .test = fs_stream_test,
    .wait = fs_stream_wait,
    .flush = fs_stream_flush,
    .unflushed = fs_stream_unflushed,
    .last_ticket = fs_stream_last_ticket,
    .mapping = fs_route_mapping,
    .promise = fs_promise_set,
    .synchronize = fs_promise_synchronize,
    .tend_memory = fs_arena_collapse,
    .stop = stop,
    .path_of = path_of,
    .path_names =
        {[FS_PATH_SHARED] = "shared", [FS_PATH_PRIVATE] = "cross", [FS_PATH_REMOTE] = "messages"},
    .traffic = traffic,
};

static const struct fs_memory_ops memory_ops = {
    .attach = fs_regions_attach,
    .detach = fs_stream_detach,
    .allocate = fs_arena_allocate,
    .release = fs_arena_release,
    .share = fs_node_share,
};

const char *fs_engine_start(struct fs_runtime *runtime, int progress)
{
    fs_node_start();
    if (fs_node.size > 1 && fs_wire_choice.wire->share_addresses)
        fs_wire_choice.wire->share_addresses(fs_node_share);
    fs_driver_start(fs_wire_choice.wire, progress);
    fs_offload_start();
    fs_progress_set_barrier_work(fs_arena_collapse_one);
    runtime->backend = backend;
    runtime->homes = fs_node.homes;
    runtime->sync = &fs_epoch_ops;
    runtime->memory = &memory_ops;
    if (fs_node.addressable)
        runtime->first_neighbour = fs_node.peers[0];
    if (fs_node.size == 1)
        return "none (alone on its node, or sharing is off or refused)";
    return fs_node.cross_memory ? "arenas, and cross-memory attach for other memory"
                                : "arenas, and messages for other memory";
}

const char *fs_engine_huge_pages(void) { return fs_node.huge_pages; }
