/* Best fit, in logarithmic time. The arena is cut into extents, each free or in use, whose records
 * are kept outside it so that a stray store cannot corrupt them. */
#include "mpi_shim/engine/memory/arena.h"

#include "mpi_shim/engine/memory/chunks.h"
#include "mpi_shim/engine/memory/free_pages.h"
#include "mpi_shim/engine/memory/huge_pages.h"
#include "mpi_shim/runtime/cache_line.h"
#include "mpi_shim/runtime/lock_order.h"
#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

/* A block is aligned to a cache line, or to PAGE if it is at least that large. */
enum { LINE = FS_CACHE_LINE, PAGE = 4096 };

struct extent {
    int64_t start, end;
    int64_t size;               /* of the block in it, without padding; FREE if there is none */
    struct fs_huge_block *huge; /* for the block in it, or null */
    TAILQ_ENTRY(extent) by_address;
};
enum { FREE = -1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* All extents, by address. No two free ones are adjacent. */
static TAILQ_HEAD(extents, extent) extents = TAILQ_HEAD_INITIALIZER(extents);
static void *blocks;       /* a search tree of the extents in use, by start */
static void *free_extents; /* and one of the others, by capacity and then by start */
static int64_t page_size;
static bool running;

static void lock_arena(void)
{
    fs_lock_order_enter(FS_ARENA_LOCK);
    pthread_mutex_lock(&lock);
}

static void unlock_arena(void)
{
    pthread_mutex_unlock(&lock);
    fs_lock_order_leave(FS_ARENA_LOCK);
}

static bool is_free(const struct extent *extent) { return extent && extent->size == FREE; }

/* The largest block that fits at its usual alignment. Sorting by this rather than by length keeps
 * a search from meeting extents that are long enough but badly aligned. */
static int64_t capacity(const struct extent *extent)
{
    const int64_t aligned = extent->end - fs_round_up(extent->start, PAGE);
    return aligned >= PAGE ? aligned : fs_min(extent->end - extent->start, PAGE - 1);
}

static int by_start(const void *a, const void *b)
{
    return fs_order(((const struct extent *)a)->start, ((const struct extent *)b)->start);
}

static int by_capacity(const void *a, const void *b)
{
    const int first = fs_order(capacity(a), capacity(b));
    return first ? first : by_start(a, b);
}

struct fit {
    int64_t size;
    struct extent *best;
};

/* tfind has no "first not below". This never reports a match, so the search runs down to a leaf,
 * and the last large enough extent on the way is the smallest. */
static int note_fit(const void *key, const void *element)
{
    struct fit *fit = (struct fit *)key;
    if (capacity(element) < fit->size)
        return 1;
    fit->best = (struct extent *)element;
    return -1;
}

static struct extent *best_fit(int64_t size)
{
    struct fit fit = {size, NULL};
    tfind(&fit, &free_extents, note_fit);
    return fit.best;
}

static bool fits(const struct extent *extent, int64_t size, int64_t alignment)
{
    return extent && size <= extent->end - fs_round_up(extent->start, alignment);
}

/* With an unusual alignment the best fit may not do. Rather than try extents one by one, this goes
 * on to one that does wherever it starts, and at last to the arena's end. */
static struct extent *find_room(int64_t size, int64_t alignment)
{
    struct extent *extent = best_fit(size);
    if (!extent || fits(extent, size, alignment))
        return extent;
    extent = best_fit(size + alignment);
    if (!extent)
        extent = TAILQ_LAST(&extents, extents);
    return is_free(extent) && fits(extent, size, alignment) ? extent : NULL;
}

struct neighbour {
    const struct extent *larger; /* null to find the largest */
    struct extent *best;
};

/* Like note_fit, for the free extent that comes just before another in its tree. */
static int note_smaller(const void *key, const void *element)
{
    struct neighbour *search = (struct neighbour *)key;
    if (search->larger && by_capacity(element, search->larger) >= 0)
        return -1;
    search->best = (struct extent *)element;
    return 1;
}

/* It looks only at the largest free extents, which bounds the time. Those are the ones that matter:
 * passing over a small one wastes little of the arena. */
static struct extent *find_room_from(int64_t address, int64_t size, int64_t alignment)
{
    enum { CANDIDATES = 32 };
    struct extent *lowest = NULL;
    struct neighbour search = {NULL, NULL};
    for (int i = 0; i < CANDIDATES; i++) {
        search = (struct neighbour){search.best, NULL};
        tfind(&search, &free_extents, note_smaller);
        struct extent *extent = search.best;
        if (!extent || capacity(extent) < size)
            break;
        if (size <= extent->end - fs_round_up(fs_max(extent->start, address), alignment) &&
            (!lowest || extent->start < lowest->start))
            lowest = extent;
    }
    return lowest;
}

static struct extent *new_extent(int64_t start, int64_t end)
{
    struct extent *extent = fs_realloc(NULL, 1, sizeof *extent);
    *extent = (struct extent){.start = start, .end = end, .size = FREE};
    return extent;
}

/* Cuts a free extent that is in no tree in two, and returns the upper part. */
static struct extent *split(struct extent *lower, int64_t at)
{
    struct extent *upper = new_extent(at, lower->end);
    lower->end = at;
    TAILQ_INSERT_AFTER(&extents, lower, upper, by_address);
    return upper;
}

static void *take(struct extent *block, int64_t start, int64_t size, int64_t padding)
{
    const int64_t end = start + fs_round_up(size + padding, LINE);
    fs_assert(is_free(block) && end <= block->end);
    tdelete(block, &free_extents, by_capacity);
    if (block->start < start) {
        struct extent *gap = block;
        block = split(gap, start);
        fs_tree_add(gap, &free_extents, by_capacity);
    }
    if (end < block->end)
        fs_tree_add(split(block, end), &free_extents, by_capacity);
    fs_tree_add(block, &blocks, by_start);
    block->size = size;
    fs_chunks_add_block((struct fs_range){start, start + size});
    block->huge = fs_huge_pages_add((struct fs_range){start, start + size});
    fs_free_pages_remove(start & -page_size, fs_round_up(end, page_size));
    return (void *)start;
}

static void absorb(struct extent *extent, struct extent *neighbour)
{
    if (!is_free(neighbour))
        return;
    tdelete(neighbour, &free_extents, by_capacity);
    TAILQ_REMOVE(&extents, neighbour, by_address);
    extent->start = fs_min(extent->start, neighbour->start);
    extent->end = fs_max(extent->end, neighbour->end);
    free(neighbour);
}

static void give_back(struct extent *block)
{
    const int64_t first_page = block->start & -page_size,
                  pages_end = fs_round_up(block->end, page_size);
    tdelete(block, &blocks, by_start);
    fs_chunks_remove_block((struct fs_range){block->start, block->start + block->size});
    fs_huge_pages_remove(block->huge);
    block->huge = NULL;
    block->size = FREE;
    absorb(block, TAILQ_PREV(block, extents, by_address));
    absorb(block, TAILQ_NEXT(block, by_address));
    fs_tree_add(block, &free_extents, by_capacity);
    /* A page at either end may still hold part of another block. */
    if (running)
        fs_free_pages_add(fs_max(first_page, fs_round_up(block->start, page_size)),
                          fs_min(pages_end, block->end & -page_size));
}

static void forget_block(void *block)
{
    fs_huge_pages_remove(((struct extent *)block)->huge);
    free(block);
}

static void forget_extents(void)
{
    tdestroy(blocks, forget_block);
    tdestroy(free_extents, free);
    blocks = free_extents = NULL;
    TAILQ_INIT(&extents);
}

void fs_arena_start(char *start, int64_t size)
{
    lock_arena();
    forget_extents();
    page_size = sysconf(_SC_PAGESIZE);
    struct extent *whole = new_extent((intptr_t)start, (intptr_t)start + size);
    TAILQ_INSERT_TAIL(&extents, whole, by_address);
    fs_tree_add(whole, &free_extents, by_capacity);
    fs_chunks_start((struct fs_range){whole->start, whole->end});
    running = true;
    unlock_arena();
}

bool fs_arena_stop(void)
{
    lock_arena();
    const bool in_use = blocks != NULL;
    if (running)
        fs_free_pages_return();
    fs_huge_pages_stop();
    running = false;
    /* Blocks that stay valid keep their records, since the program may yet free them. */
    if (!in_use)
        forget_extents();
    unlock_arena();
    return in_use;
}

static int64_t alignment_for(int64_t size, int64_t asked)
{
    return fs_max(asked, size >= PAGE ? PAGE : LINE);
}

void *fs_arena_allocate(int64_t size, int64_t alignment)
{
    alignment = alignment_for(size, alignment);
    size = fs_max(size, 1);
    lock_arena();
    struct extent *room = running ? find_room(size, alignment) : NULL;
    void *memory = room ? take(room, fs_round_up(room->start, alignment), size, 0) : NULL;
    unlock_arena();
    return memory;
}

void *fs_arena_allocate_from(int64_t address, int64_t size, int64_t padding, int64_t alignment)
{
    alignment = alignment_for(size + padding, alignment);
    lock_arena();
    struct extent *room = running ? find_room_from(address, size + padding, alignment) : NULL;
    void *memory =
        room ? take(room, fs_round_up(fs_max(room->start, address), alignment), size, padding)
             : NULL;
    unlock_arena();
    return memory;
}

void *fs_arena_top(void)
{
    lock_arena();
    const struct extent *last = running ? TAILQ_LAST(&extents, extents) : NULL;
    void *top = last ? (void *)(is_free(last) ? last->start : last->end) : NULL;
    unlock_arena();
    return top;
}

bool fs_arena_release(void *memory)
{
    lock_arena();
    struct extent **found = tfind(&(struct extent){.start = (intptr_t)memory}, &blocks, by_start);
    if (found)
        give_back(*found);
    unlock_arena();
    return found != NULL;
}

/* The lock keeps the block from being freed, and a fork from copying it, during a collapse. */
static bool collapse_step(int64_t time)
{
    lock_arena();
    const bool has_tried = running && fs_huge_pages_step(time);
    unlock_arena();
    return has_tried;
}

void fs_arena_collapse(void)
{
    const int64_t time = fs_huge_pages_due();
    while (time && collapse_step(time))
        continue;
}

bool fs_arena_collapse_one(void)
{
    const int64_t time = fs_huge_pages_due();
    return time && collapse_step(time);
}

void *fs_memory_allocate(int64_t size, int64_t alignment)
{
    void *memory = fs_arena_allocate(size, alignment);
    if (!memory && posix_memalign(&memory, alignment_for(size, alignment), size) != 0)
        return NULL;
    return memory;
}

void fs_memory_release(void *memory)
{
    if (!fs_arena_release(memory))
        free(memory);
}

void fs_arena_before_fork(void) { lock_arena(); }

void fs_arena_after_fork(bool in_child)
{
    if (in_child)
        running = false;
    unlock_arena();
}
