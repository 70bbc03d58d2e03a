/* A look-up tries the last block found, then hints kept for the address, and only then the rank's
 * search tree. A block's record is reused but not freed, and a hint is checked on use, so nothing
 * ever has to clear one. */
#include "armci/directory.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { HINTS = 1 << 15, PAGE = 4096, SLAB_BLOCKS = 256 };

/* Records are made many at a time, so that hopping among blocks touches few pages of them. */
struct slab {
    struct slab *next;
    struct fs_block blocks[SLAB_BLOCKS];
};

typedef _Atomic(const struct fs_block *) hint;

struct fs_rank_blocks *fs_blocks_by_rank;

static const struct fs_block nothing;
static struct slab *slabs;
static struct fs_block *spares;
/* Hints by page fail where small blocks share a page, or large ones have more pages than there are
 * hints. So a block also has a few for pieces of about its own size. */
static hint *page_hints, *scaled_hints;
/* Readers take it only in a threaded program. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void before_fork(void) { pthread_rwlock_wrlock(&lock); }
static void in_parent(void) { pthread_rwlock_unlock(&lock); }

/* The lock knows its writer by a thread id, which is another in the child. */
static void in_child(void)
{
    lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

/* A forked child must not inherit the lock from a thread that it lacks. */
__attribute__((constructor)) static void hold_lock_across_fork(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

void fs_directory_start(void)
{
    page_hints = fs_calloc(HINTS, sizeof *page_hints);
    scaled_hints = fs_calloc(HINTS, sizeof *scaled_hints);
    fs_blocks_by_rank = fs_calloc(fs_armci.size, sizeof *fs_blocks_by_rank);
    for (int proc = 0; proc < fs_armci.size; proc++)
        fs_blocks_by_rank[proc].last = &nothing;
}

static void leave_in_slab(void *block) { (void)block; }

void fs_directory_stop(void)
{
    for (int proc = 0; proc < fs_armci.size; proc++)
        tdestroy(fs_blocks_by_rank[proc].tree, leave_in_slab);
    for (struct slab *slab; (slab = slabs); free(slab))
        slabs = slab->next;
    spares = NULL;
    free(fs_blocks_by_rank);
    free(page_hints);
    free(scaled_hints);
}

static void add_spare(struct fs_block *block)
{
    *block = (struct fs_block){.next_spare = spares};
    spares = block;
}

static struct fs_block *take_spare(void)
{
    if (!spares) {
        struct slab *slab = fs_calloc(1, sizeof *slab);
        slab->next = slabs;
        slabs = slab;
        for (int i = SLAB_BLOCKS - 1; i >= 0; i--)
            add_spare(&slab->blocks[i]);
    }
    struct fs_block *block = spares;
    spares = block->next_spare;
    return block;
}

/* A key equals the block that holds its base. */
static int by_address(const void *key, const void *element)
{
    const uint64_t address = ((const struct fs_block *)key)->base;
    const struct fs_block *block = element;
    return address < block->base ? -1 : address - block->base >= block->size;
}

static struct fs_block *search(int proc, uint64_t address)
{
    struct fs_block **found =
        tfind(&(struct fs_block){.base = address}, &fs_blocks_by_rank[proc].tree, by_address);
    return found ? *found : NULL;
}

/* A block's pieces have 2 to this power bytes. Only even powers are used, so that few are tried. */
static int scale_of(const struct fs_block *block)
{
    return (63 - __builtin_clzll(block->size)) & ~1;
}

void fs_directory_add(struct fs_window *window, const int *world_ranks)
{
    pthread_rwlock_wrlock(&lock);
    for (int rank = 0; rank < window->size; rank++) {
        if (window->member[rank].size == 0)
            continue;
        struct fs_block *block = take_spare();
        *block = (struct fs_block){.base = window->member[rank].base,
                                   .size = window->member[rank].size,
                                   .map = fs_window_mapping(window, rank),
                                   .window = window,
                                   .rank = rank,
                                   .proc = world_ranks[rank]};
        struct fs_rank_blocks *blocks = &fs_blocks_by_rank[block->proc];
        blocks->scales |= UINT64_C(1) << scale_of(block);
        if (!tsearch(block, &blocks->tree, by_address))
            fs_die("out of memory for the list of allocations; check `ulimit -v`");
    }
    pthread_rwlock_unlock(&lock);
}

void fs_directory_remove(const struct fs_window *window, const int *world_ranks)
{
    pthread_rwlock_wrlock(&lock);
    for (int rank = 0; rank < window->size; rank++) {
        if (window->member[rank].size == 0)
            continue;
        struct fs_rank_blocks *blocks = &fs_blocks_by_rank[world_ranks[rank]];
        struct fs_block *block = search(world_ranks[rank], window->member[rank].base);
        tdelete(block, &blocks->tree, by_address);
        add_spare(block);
        blocks->last = &nothing;
        if (!blocks->tree)
            blocks->scales = 0;
    }
    pthread_rwlock_unlock(&lock);
}

static hint *hint_for(hint *hints, int proc, uint64_t unit)
{
    return &hints[(unit + (uint64_t)proc * 0x9e3779b1U) % HINTS];
}

/* Null unless the hint is right. */
static const struct fs_block *follow(hint *from, int proc, uint64_t address)
{
    const struct fs_block *block = atomic_load_explicit(from, memory_order_relaxed);
    return block && block->proc == proc && fs_block_holds(block, address, 1) ? block : NULL;
}

/* The block's size is not known yet, so this tries each scale that the rank's blocks have. */
static const struct fs_block *find_by_scale(int proc, uint64_t address)
{
    for (uint64_t scales = fs_blocks_by_rank[proc].scales; scales; scales &= scales - 1) {
        hint *scaled = hint_for(scaled_hints, proc, address >> __builtin_ctzll(scales));
        const struct fs_block *block = follow(scaled, proc, address);
        if (block)
            return block;
    }
    const struct fs_block *block = search(proc, address);
    if (!block)
        return &nothing;
    hint *scaled = hint_for(scaled_hints, proc, address >> scale_of(block));
    atomic_store_explicit(scaled, block, memory_order_relaxed);
    return block;
}

static inline const struct fs_block *find(int proc, uint64_t address)
{
    hint *by_page = hint_for(page_hints, proc, address / PAGE);
    const struct fs_block *block = follow(by_page, proc, address);
    if (!block) {
        block = find_by_scale(proc, address);
        atomic_store_explicit(by_page, block, memory_order_relaxed);
    }
    return block;
}

struct fs_block fs_directory_find(int proc, uint64_t address)
{
    if (!fs_armci.threaded)
        return *(fs_blocks_by_rank[proc].last = find(proc, address));
    pthread_rwlock_rdlock(&lock);
    const struct fs_block block = *find(proc, address);
    pthread_rwlock_unlock(&lock);
    return block;
}

void fs_refuse_range(const char *call, int proc, uint64_t address, uint64_t bytes)
{
    const struct fs_block block = fs_directory_find(proc, address);
    if (!block.window)
        fs_die("%s: address %#" PRIx64 " is in no allocation of rank %d; use a pointer that "
               "ARMCI_Malloc gave for that rank",
               call, address, proc);
    fs_die("%s: the transfer spans %" PRIu64 " bytes from offset %" PRIu64 " of rank %d's "
           "allocation at %#" PRIx64 ", which has only %" PRIu64,
           call, bytes, address - block.base, proc, block.base, block.size);
}
