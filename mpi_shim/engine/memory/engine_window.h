/* What the engine keeps for a window, and the paths by which it reaches the members. */
#ifndef FARSIDE_ENGINE_MEMORY_ENGINE_WINDOW_H
#define FARSIDE_ENGINE_MEMORY_ENGINE_WINDOW_H

#include "mpi_shim/engine/memory/lines.h"
#include "mpi_shim/engine/memory/node_map.h"
#include "mpi_shim/engine/sync/control.h"

enum fs_path {
    FS_PATH_SHARED,  /* loads and stores */
    FS_PATH_PRIVATE, /* a node-mate's private memory, through its mailbox or the kernel */
    FS_PATH_REMOTE,  /* messages on the wire */
};

/* This rank's part of a window. */
struct fs_own_part {
    int64_t base, size;
    int64_t control;   /* the offset of the control block in the arena, or -1 */
    uint32_t id;       /* the window's name on the wire */
    enum fs_path path; /* by which node-mates reach it */
    bool unchecked;    /* see FS_UNCHECKED */
};

/* `own` is final before the members have met: a peer's first message may overtake the end of the
 * creation here. */
struct fs_engine_window {
    struct fs_window common;
    struct fs_control *control; /* null without epochs */
    char *const *maps;          /* as in struct fs_window_spec */
    bool may_overtake;          /* a mate's other windows may be reached by messages */
    bool table_is_shared;       /* see node/shared_table.h */
    bool has_members;           /* the poller may read `common.members` */
    struct fs_own_part own;
    char *table;                   /* the members' cells, or null */
    void *block;                   /* what was allocated for the data, or null */
    int64_t padding;               /* the bytes of that beyond the part's size */
    struct fs_engine_window *next; /* in remote/exposure.c's table */
    /* Search trees for RDMA: what is registered here, and the keys of other members. */
    void *registrations, *keys;
    /* For remote/posts.h: the posts that have come by message, and those that wait for a gate. */
    void *received_posts, *own_posts;
    /* A bit for each member that has not been sent a gate for the last fence. Null before the first
     * fence, and guarded by the stream lock. */
    uint8_t *ungated;
    /* The other members on this node, listed at the first fence. */
    struct fs_fence_mate *mates;
    /* For engine/cache/. */
    atomic_bool is_promised, has_lines, has_saved;
    bool has_checks;
    _Atomic int64_t revalidation_debt, read_ahead_debt;
};

static inline struct fs_engine_window *fs_engine_window(struct fs_window *window)
{
    return (struct fs_engine_window *)window;
}

static inline enum fs_path fs_path_to_mate(bool is_mapped)
{
    return is_mapped ? FS_PATH_SHARED : fs_node.cross_memory ? FS_PATH_PRIVATE : FS_PATH_REMOTE;
}

/* How a member is reached from here. */
struct fs_member {
    enum fs_path path;
    int mate; /* its index on our node, or -1 */
    /* The rest is only for a path other than FS_PATH_REMOTE. */
    char *base;                 /* in its own address space */
    char *map;                  /* where that is in ours, for FS_PATH_SHARED */
    struct fs_control *control; /* null without epochs */
};

/* Nothing is stored for this. A node-mate says where its part is in its control block, and without
 * epochs the part is in the mate's arena exactly if its address says so. */
static inline __attribute__((always_inline)) struct fs_member
fs_member(const struct fs_window *common, int rank)
{
    const struct fs_engine_window *window = (const struct fs_engine_window *)common;
    if (rank == common->rank)
        return (struct fs_member){FS_PATH_SHARED, fs_node.mate, common->base, common->base,
                                  window->control};
    const struct fs_home home = common->homes[fs_member_peer(common, rank)];
    struct fs_member member = {.path = FS_PATH_REMOTE, .mate = home.mate};
    if (home.mate < 0)
        return member;
    char *arena = (char *)fs_node_arena(home.mate);
    int64_t place;
    if (window->control) {
        const int64_t control = fs_member_field(common, FS_CONTROL, rank);
        if (control < 0)
            return member;
        member.control = (struct fs_control *)(arena + control);
        member.path = fs_path_to_mate(member.control->is_mapped);
        place = member.control->base - (int64_t)home.arena;
    } else {
        place = fs_member_field(common, FS_PLACE, rank);
        member.path = fs_path_to_mate((uint64_t)place < (uint64_t)fs_node.span);
    }
    member.base = fs_at((void *)(uintptr_t)home.arena, place);
    member.map = window->maps ? window->maps[rank] : fs_at(arena, place);
    return member;
}

static inline uint32_t fs_member_window_id(const struct fs_window *window, int rank)
{
    return (uint32_t)fs_member_field(window, FS_WINDOW_ID, rank);
}

static inline struct fs_line_name fs_line_name_of(const struct fs_window *window, int rank,
                                                  int64_t index)
{
    return (struct fs_line_name){fs_member_peer(window, rank), fs_member_window_id(window, rank),
                                 index};
}

/* No two live windows have the same id at one member. */
static inline struct fs_resource fs_lock_name(const struct fs_window *window, int rank)
{
    return (struct fs_resource){fs_member_window_id(window, rank), fs_member_peer(window, rank),
                                -1};
}

#endif
