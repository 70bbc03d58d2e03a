/* First fit over a sorted array of free extents, kept outside the arena so that a stray store
 * cannot corrupt it. */
#include "mpi_shim/engine/arena.h"

#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Programs free and allocate again at once, and a fresh page costs a fault in every rank that
 * touches it. So this much freed memory is kept before it all goes back to the system. */
enum { MOST_KEPT = 32 << 20, LINE = 64, PAGE = 4096 };

/* Only the pages below `warm` can be resident. */
struct extent {
    int64_t start, warm, end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct extent *free_extents;
static int count, capacity;
static int64_t kept;
static void *blocks; /* a search tree of the extents in use */

static int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) & -unit; }

static int by_start(const void *a, const void *b)
{
    const int64_t left = ((const struct extent *)a)->start,
                  right = ((const struct extent *)b)->start;
    return (left > right) - (left < right);
}

static void insert(int at, int64_t start, int64_t warm, int64_t end)
{
    if (start == end)
        return;
    if (count == capacity)
        free_extents = fs_realloc(free_extents, capacity += capacity + 16, sizeof *free_extents);
    memmove(&free_extents[at + 1], &free_extents[at], (count++ - at) * sizeof *free_extents);
    free_extents[at] = (struct extent){start, fs_min(fs_max(warm, start), end), end};
    kept += free_extents[at].warm - start;
}

static struct extent extract(int at)
{
    const struct extent extent = free_extents[at];
    memmove(&free_extents[at], &free_extents[at + 1], (--count - at) * sizeof *free_extents);
    kept -= extent.warm - extent.start;
    return extent;
}

static void return_pages(void)
{
    const int64_t page = sysconf(_SC_PAGESIZE);
    for (struct extent *extent = free_extents; extent < free_extents + count; extent++) {
        const int64_t first = round_up(extent->start, page);
        const int64_t last = fs_min(round_up(extent->warm, page), extent->end & -page);
        if (last > first)
            madvise((void *)first, last - first, MADV_REMOVE);
        extent->warm = extent->start;
    }
    kept = 0;
}

void fs_arena_start(char *start, int64_t size)
{
    insert(0, (intptr_t)start, 0, (intptr_t)start + size);
}

bool fs_arena_stop(void)
{
    const bool in_use = blocks != NULL;
    return_pages();
    tdestroy(blocks, free);
    free(free_extents);
    blocks = free_extents = NULL;
    count = capacity = 0;
    return in_use;
}

static void *take(int64_t size, int64_t alignment)
{
    for (int i = 0; i < count; i++) {
        const int64_t start = round_up(free_extents[i].start, alignment);
        if (size > free_extents[i].end - start)
            continue;
        const struct extent found = extract(i);
        struct extent *block = fs_calloc(1, sizeof *block);
        *block = (struct extent){.start = start, .end = start + round_up(size, LINE)};
        insert(i, block->end, found.warm, found.end);
        insert(i, found.start, found.warm, start);
        if (!tsearch(block, &blocks, by_start))
            fs_die("out of memory for the arena's bookkeeping; check `ulimit -v`");
        return (void *)start;
    }
    return NULL;
}

static int64_t alignment_for(int64_t size, int64_t asked)
{
    return fs_max(asked, size >= PAGE ? PAGE : LINE);
}

void *fs_arena_allocate(int64_t size, int64_t alignment)
{
    pthread_mutex_lock(&lock);
    void *memory = take(fs_max(size, 1), alignment_for(size, alignment));
    pthread_mutex_unlock(&lock);
    return memory;
}

static void give_back(struct extent freed)
{
    int at = 0;
    for (int above = count; at < above;) {
        const int middle = (at + above) / 2;
        if (free_extents[middle].start < freed.start)
            at = middle + 1;
        else
            above = middle;
    }
    freed.warm = freed.end;
    if (at < count && free_extents[at].start == freed.end) {
        const struct extent next = extract(at);
        freed.warm = next.warm;
        freed.end = next.end;
    }
    if (at > 0 && free_extents[at - 1].end == freed.start)
        freed.start = extract(--at).start;
    insert(at, freed.start, freed.warm, freed.end);
    if (kept > MOST_KEPT)
        return_pages();
}

bool fs_arena_release(void *memory)
{
    pthread_mutex_lock(&lock);
    struct extent **found = tfind(&(struct extent){.start = (intptr_t)memory}, &blocks, by_start);
    if (found) {
        struct extent *block = *found;
        tdelete(block, &blocks, by_start);
        give_back(*block);
        free(block);
    }
    pthread_mutex_unlock(&lock);
    return found != NULL;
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
