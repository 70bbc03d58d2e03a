/* What a wire offers where an adapter can read and write a peer's memory by itself. Called under
 * the stream lock, and nothing waits. */
#ifndef FARSIDE_ENGINE_WIRE_RDMA_H
#define FARSIDE_ENGINE_WIRE_RDMA_H

#include <stdbool.h>
#include <stdint.h>

enum { FS_LARGEST_PACKED_KEY = 384 };

/* Registered memory. Whoever has its packed key can reach it. */
struct fs_pinned {
    void *handle;
    int64_t bytes;
    int key_bytes;
    char key[FS_LARGEST_PACKED_KEY];
};

/* The operations of one transfer that have not ended. */
struct fs_rdma_pending {
    int peer, count;
};

struct fs_rdma_ops {
    int64_t threshold; /* the shortest row that is worth an operation of its own */

    /* False if the memory cannot be registered, or would pass the limit on locked memory. */
    bool (*pin)(void *memory, int64_t bytes, struct fs_pinned *pinned);
    /* Its key is useless from then on. */
    void (*unpin)(struct fs_pinned *pinned);

    /* Null if it cannot be used from here. */
    void *(*unpack_key)(int peer, const char *packed, int bytes);
    void (*free_key)(void *key);

    /* These have no order, among themselves or with messages. When a put ends, its source is free
     * again. When a flush ends, the puts to that peer before it have arrived. */
    void (*put)(struct fs_rdma_pending *pending, void *local, int64_t bytes, int64_t address,
                void *key);
    void (*get)(struct fs_rdma_pending *pending, void *local, int64_t bytes, int64_t address,
                void *key);
    void (*flush)(struct fs_rdma_pending *pending);
};

/* Null if the wire in use has none, or they are turned off. */
extern const struct fs_rdma_ops *fs_rdma;

#endif
