/* What the engine keeps for a window, and the paths by which it reaches the members. */
#ifndef FARSIDE_ENGINE_MEMORY_ENGINE_WINDOW_H
#define FARSIDE_ENGINE_MEMORY_ENGINE_WINDOW_H

#include "mpi_shim/engine/memory/node_map.h"
#include "mpi_shim/engine/sync/control.h"

enum fs_path {
    FS_PATH_SHARED,  /* loads and stores */
    FS_PATH_PRIVATE, /* a node-mate's private memory, through its mailbox or the kernel */
    FS_PATH_REMOTE,  /* messages on the wire */
};

/* `own` is final before the window is exposed, which can be before the members have met: a peer's
 * first message may overtake the end of the creation here. */
struct fs_engine_window {
    struct fs_window common;
    struct fs_member own;
    struct fs_control *control; /* null without epochs */
    bool may_overtake;          /* a mate's other windows may be reached by messages */
    /* For RDMA, two search trees: what is registered here, and the keys of other members. */
    void *registrations, *keys;
};

static inline struct fs_engine_window *fs_engine_window(struct fs_window *window)
{
    return (struct fs_engine_window *)window;
}

/* No two live windows have the same key at one member. */
static inline struct fs_resource fs_lock_name(const struct fs_window *window, int rank)
{
    return (struct fs_resource){window->member[rank].key, window->member[rank].peer, -1};
}

/* For a member whose path is not FS_PATH_REMOTE. */
static inline struct fs_control *fs_control_of(struct fs_window *window, int rank)
{
    const struct fs_member *member = &window->member[rank];
    if (rank == window->rank)
        return fs_engine_window(window)->control;
    return (struct fs_control *)((char *)fs_node_arena(member->mate) + member->control);
}

#endif
