/* From a world rank and one of its addresses to the window that holds it. */
#ifndef FARSIDE_ARMCI_DIRECTORY_H
#define FARSIDE_ARMCI_DIRECTORY_H

#include "armci/state.h"

/* One member's part of an allocation. */
struct fs_block {
    uint64_t base, size;
    char *map; /* from fs_window_mapping */
    union {
        struct fs_window *window;
        struct fs_block *next_spare; /* while the record is not in use, and its size is 0 */
    };
    int rank; /* in the window */
    int proc; /* in the world */
};

/* One rank's parts of all allocations, sorted by address. */
struct fs_rank_blocks {
    void *tree;                  /* for tsearch, by address */
    const struct fs_block *last; /* the one found last, or an empty one */
    uint64_t scales;             /* a bit for each scale of hint that its blocks have had */
};

extern struct fs_rank_blocks *fs_blocks_by_rank __attribute__((visibility("hidden")));

void fs_directory_start(void);
void fs_directory_stop(void);
void fs_directory_add(struct fs_window *window, const int *world_ranks);
void fs_directory_remove(const struct fs_window *window, const int *world_ranks);

/* The block that holds an address, or an empty one. */
struct fs_block fs_directory_find(int proc, uint64_t address);
_Noreturn void fs_refuse_range(const char *call, int proc, uint64_t address, uint64_t bytes)
    __attribute__((cold));

static inline bool fs_block_holds(const struct fs_block *block, uint64_t address, uint64_t bytes)
{
    const uint64_t offset = address - block->base;
    return offset < block->size && bytes <= block->size - offset;
}

/* The block that holds all of a range, or the end of the job. */
static inline struct fs_block fs_block_of(const char *call, int proc, uint64_t address,
                                          uint64_t bytes)
{
    if (!fs_armci.threaded) {
        const struct fs_block *last = fs_blocks_by_rank[proc].last;
        if (__builtin_expect(fs_block_holds(last, address, bytes), true))
            return *last;
    }
    const struct fs_block block = fs_directory_find(proc, address);
    if (!fs_block_holds(&block, address, bytes))
        fs_refuse_range(call, proc, address, bytes);
    return block;
}

#endif
