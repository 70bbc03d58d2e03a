/* Where the ranks of this node have their arenas. Those ranks are this one's node-mates, or mates
 * for short, and are numbered from 0 with this one among them.
 *
 * One sparse segment holds an arena for each mate, and is mapped whole at start-up, so allocating
 * never maps anything. Where sharing is refused, each rank is a node by itself, with no arena. */
#ifndef FARSIDE_ENGINE_MEMORY_NODE_MAP_H
#define FARSIDE_ENGINE_MEMORY_NODE_MAP_H

#include "mpi_shim/engine/memory/segment.h"
#include "mpi_shim/engine/sync/futex.h"
#include "mpi_shim/window.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* An element belongs to the stripe that holds its first byte, by its address in its owner. */
enum { FS_STRIPE_BYTES = 64 << 10, FS_STRIPE_LOCKS = 256 };

enum { FS_MAILBOX_BYTES = 80 << 10, FS_OFFLOAD_BYTES = 128 };

/* One part in this many of an arena may be padding; see engine/placement.c. */
enum { FS_PADDING_SHARE = 8 };

/* The start of each arena. */
struct fs_arena_header {
    struct fs_futex stripes[FS_STRIPE_LOCKS];
    int64_t address; /* of this header, in its owner */
    pid_t pid;
    int peer;
    atomic_bool has_returned_pages;                  /* to the system, at any time */
    FS_CACHE_ALIGNED char mailbox[FS_MAILBOX_BYTES]; /* laid out in node/mailbox.c */
    FS_CACHE_ALIGNED char offload[FS_OFFLOAD_BYTES]; /* laid out in node/offload.c */
};

struct fs_node {
    char *arenas;
    int64_t span; /* of one arena; 0 if there are none */
    int size, mate;
    int *peers;             /* of the mates, ascending */
    struct fs_home *homes;  /* of all peers */
    bool addressable;       /* arenas are at the same address in all mates, and are not cut short */
    bool cross_memory;      /* mates may read and write each other's private memory */
    const char *huge_pages; /* whether this rank's arena gets them, in words */
    /* What holds the arenas and then the cache, for as long as they are mapped. */
    struct fs_segment segment;
};

extern struct fs_node fs_node;

/* Moves a state word in an arena's header. Reading it first lets a rank poll the word
 * without taking its cache line away from the others. */
static inline bool fs_node_change(atomic_int *state, int from, int to)
{
    return *state == from && atomic_compare_exchange_strong(state, &from, to);
}

static inline struct fs_arena_header *fs_node_arena(int mate)
{
    return (struct fs_arena_header *)(fs_node.arenas + mate * fs_node.span);
}

/* Where a range of a mate's addresses is mapped here; null unless it is all in the mate's arena. */
static inline char *fs_node_map(int mate, int64_t address, int64_t size)
{
    struct fs_arena_header *arena = fs_node_arena(mate);
    const uint64_t offset = (uint64_t)address - (uint64_t)arena->address;
    const bool inside = offset < (uint64_t)fs_node.span && size <= fs_node.span - (int64_t)offset;
    return inside ? (char *)arena + offset : NULL;
}

#endif
