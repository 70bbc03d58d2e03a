/* The target's side of RDMA: memory is registered when a peer first asks for its key. That is one
 * piece of a window, or one attached region of a dynamic window. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_REGISTRY_H
#define FARSIDE_ENGINE_REMOTE_REGISTRY_H

#include "mpi_shim/engine/memory/engine_window.h"
#include "mpi_shim/engine/remote/peer.h"

struct fs_holder {
    int peer;
    uint32_t window_id; /* that peer's name for the window */
};

struct fs_registration {
    int64_t start, end; /* from the window's base */
    bool is_pinned;     /* false if that failed */
    struct fs_pinned pinned;
    /* In a dynamic window, those who were given the key. */
    struct fs_holder *holders;
    int holder_count;
};

/* Answers an FS_WIRE_KEY_REQUEST. False if it is malformed. */
bool fs_registry_answer(struct fs_peer *peer, struct fs_engine_window *window,
                        const struct fs_wire_record *request);

/* Stops giving out the key of a region that has been detached. Returns what is to be freed once its
 * holders have dropped it, or null. */
struct fs_registration *fs_registry_withdraw(struct fs_engine_window *window, int64_t start);
void fs_registry_free(struct fs_registration *registration);

/* For a window that all members are freeing. */
void fs_registry_drop_window(struct fs_engine_window *window);

#endif
