/* The engine's windows, and the table by which messages name them. */
#ifndef FARSIDE_ENGINE_EXPOSURE_H
#define FARSIDE_ENGINE_EXPOSURE_H

#include "mpi_shim/engine/control.h"
#include "mpi_shim/engine/node.h"

enum { FS_MAX_WINDOWS = 1 << 20 };

/* `own` is final before the window is exposed, which can be before the members have met: a peer's
 * first message may overtake the end of the creation here. */
struct fs_engine_window {
    struct fs_window common;
    struct fs_member own;
    struct fs_control *control; /* null without epochs */
    bool may_overtake;          /* a mate's other windows may be reached by messages */
};

static inline struct fs_engine_window *fs_engine_window(struct fs_window *window)
{
    return (struct fs_engine_window *)window;
}

/* For a member whose path is not FS_PATH_MESSAGES. */
static inline struct fs_control *fs_control_of(struct fs_window *window, int rank)
{
    const struct fs_member *member = &window->member[rank];
    if (rank == window->rank)
        return fs_engine_window(window)->control;
    return (struct fs_control *)((char *)fs_node_arena(member->mate) + member->control);
}

/* These are called under the stream lock. */

/* Gives the window its key. False if FS_MAX_WINDOWS are exposed. */
bool fs_expose(struct fs_engine_window *window);
void fs_withdraw(struct fs_engine_window *window);
/* Null for a key that is not in use. */
struct fs_engine_window *fs_exposed(uint32_t key);
/* The dynamic window that `peer` knows by `key`, with its rank there; or null. */
struct fs_window *fs_exposed_at_peer(int peer, uint32_t key, int *rank);

#endif
