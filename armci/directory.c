/* A look-up tries the last block found, then a hint kept for the address's page, and only then a
 * binary search. Hints are positions, checked on use, so nothing ever has to clear them. */
#include "armci/directory.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { HINTS = 1 << 15, PAGE = 4096 };

struct fs_shelf *fs_shelves;

static struct fs_block nothing;
static atomic_int hints[HINTS];
/* Readers take it only in a threaded program. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

void fs_directory_start(void)
{
    fs_shelves = fs_calloc(fs_armci.size, sizeof *fs_shelves);
    for (int proc = 0; proc < fs_armci.size; proc++)
        fs_shelves[proc].blocks = &nothing;
}

void fs_directory_stop(void)
{
    for (int proc = 0; proc < fs_armci.size; proc++)
        if (fs_shelves[proc].capacity)
            free(fs_shelves[proc].blocks);
    free(fs_shelves);
}

/* The position of the first block that ends above an address. */
static int search(const struct fs_shelf *shelf, uint64_t address)
{
    int below = 0;
    for (int above = shelf->count; below < above;) {
        const int middle = (below + above) / 2;
        if (shelf->blocks[middle].base + shelf->blocks[middle].size <= address)
            below = middle + 1;
        else
            above = middle;
    }
    return below;
}

static void insert(struct fs_shelf *shelf, struct fs_block block)
{
    if (shelf->count + 1 >= shelf->capacity) {
        struct fs_block *blocks = shelf->capacity ? shelf->blocks : NULL;
        shelf->capacity = 2 * shelf->capacity + 2;
        shelf->blocks = fs_realloc(blocks, shelf->capacity, sizeof block);
    }
    const int at = search(shelf, block.base);
    memmove(&shelf->blocks[at + 1], &shelf->blocks[at], (shelf->count++ - at) * sizeof block);
    shelf->blocks[at] = block;
    shelf->blocks[shelf->count] = nothing;
}

void fs_directory_add(struct fs_window *window, const int *world_ranks)
{
    pthread_rwlock_wrlock(&lock);
    for (int rank = 0; rank < window->size; rank++) {
        const struct fs_member *member = &window->member[rank];
        if (member->size > 0)
            insert(&fs_shelves[world_ranks[rank]],
                   (struct fs_block){member->base, member->size, fs_window_mapping(window, rank),
                                     window, rank});
    }
    pthread_rwlock_unlock(&lock);
}

void fs_directory_remove(const struct fs_window *window, const int *world_ranks)
{
    pthread_rwlock_wrlock(&lock);
    for (int rank = 0; rank < window->size; rank++) {
        if (window->member[rank].size == 0)
            continue;
        struct fs_shelf *shelf = &fs_shelves[world_ranks[rank]];
        const int at = search(shelf, window->member[rank].base);
        memmove(&shelf->blocks[at], &shelf->blocks[at + 1], (shelf->count-- - at) * sizeof nothing);
        shelf->last = 0;
    }
    pthread_rwlock_unlock(&lock);
}

static struct fs_block find(int proc, uint64_t address)
{
    struct fs_shelf *shelf = &fs_shelves[proc];
    atomic_int *hint = &hints[(address / PAGE + (uint64_t)proc * 0x9e3779b1U) % HINTS];
    int at = atomic_load_explicit(hint, memory_order_relaxed);
    if (at >= shelf->count || !fs_block_holds(&shelf->blocks[at], address, 1)) {
        at = search(shelf, address);
        atomic_store_explicit(hint, at, memory_order_relaxed);
    }
    if (!fs_armci.threaded)
        shelf->last = at;
    return fs_block_holds(&shelf->blocks[at], address, 1) ? shelf->blocks[at] : nothing;
}

struct fs_block fs_directory_find(int proc, uint64_t address)
{
    if (!fs_armci.threaded)
        return find(proc, address);
    pthread_rwlock_rdlock(&lock);
    const struct fs_block block = find(proc, address);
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
