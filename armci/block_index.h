/* An index of address ranges, each in one of several address spaces, which are numbered from 0. The
 * caller keeps writers apart from each other and from readers. */
#ifndef FARSIDE_ARMCI_BLOCK_INDEX_H
#define FARSIDE_ARMCI_BLOCK_INDEX_H

#include "mpi_shim/window.h"

/* One member's part of an allocation. */
struct fs_block {
    uint64_t base, size;
    char *map; /* from the back end's `mapping` */
    struct fs_window *window;
    int rank; /* in the window */
    int proc; /* in the world; in the index, its address space */
};

struct fs_indexed_block {
    struct fs_block block;
    struct fs_indexed_block *next; /* for the caller's lists */
};

void fs_block_index_start(int spaces);
void fs_block_index_stop(void);

/* Null if it overlaps another. */
struct fs_indexed_block *fs_block_index_add(struct fs_block block);
void fs_block_index_remove(struct fs_indexed_block *indexed);
/* Null if no block holds the address. */
const struct fs_block *fs_block_index_find(int space, uint64_t address);

static inline bool fs_block_holds(const struct fs_block *block, uint64_t address, uint64_t bytes)
{
    const uint64_t offset = address - block->base;
    return offset < block->size && bytes <= block->size - offset;
}

#endif
