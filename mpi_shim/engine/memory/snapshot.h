/* A private copy of some of this rank's blocks, which the parent takes just before a fork and the
 * child puts in their place. Its size is bounded, because most children only call exec. */
#ifndef FARSIDE_ENGINE_MEMORY_SNAPSHOT_H
#define FARSIDE_ENGINE_MEMORY_SNAPSHOT_H

#include "mpi_shim/engine/memory/segment.h"

struct fs_snapshot {
    struct fs_page_run *runs; /* where the pages came from */
    int64_t run_count;
    char *copy; /* the runs one after another, or null */
    int64_t bytes;
};

/* Follows fs_arena_before_fork. The snapshot is empty if there is no memory for it. */
struct fs_snapshot fs_snapshot_take(const struct fs_segment *arenas);
/* The child calls the first, and the parent the second. */
void fs_snapshot_install(struct fs_snapshot snapshot);
void fs_snapshot_discard(struct fs_snapshot snapshot);

#endif
