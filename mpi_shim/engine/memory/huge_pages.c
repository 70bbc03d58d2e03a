/* Shared memory gets small pages on most systems. MADV_COLLAPSE copies those of an aligned 2 MiB,
 * which this file calls a range, into one huge page. The kernel holds up any access meanwhile, and
 * drops every rank's page table for the range, so node-mates map the huge page at their next touch.
 *
 * A range is collapsed only once all of its pages have been touched, so that costs no memory. The
 * program's stores go unseen, and so the owner asks the kernel from time to time. */
#include "mpi_shim/engine/memory/huge_pages.h"

#include "mpi_shim/engine/memory/numa.h"
#include "mpi_shim/engine/memory/segment.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/layout.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum { PAGE = 4096, RANGE = 2 << 20, PAGES = RANGE / PAGE };
/* A processor's TLB covers most of a smaller block as it is. */
enum { SMALLEST_BLOCK = 16 << 20 };
/* The kernel refuses while a page is in use: for a moment, or for good if an adapter has it. */
enum { TRIES = 4 };

/* Both are for each range of a block. A look takes about 1 us, so the gap between looks keeps them
 * to 1% of the time. A collapse takes about 1 ms, and is taken to have paid after ten times that.
 */
static const int64_t LOOK_GAP = 100 * FS_MICROSECOND, PAYBACK = 10 * FS_MILLISECOND;

/* A collapse is wasted on a block that is freed within its payback time. After this many such
 * blocks in a row, new ones of about that size must first outlive that time. */
enum { MOST_WASTED = 2, SIZE_CLASSES = 32 };
static int wasted[SIZE_CLASSES];

struct range {
    uint16_t untouched; /* the page that the last look found so, which the next asks about first */
    uint8_t tries;      /* that are left; 0 once it has been collapsed */
};

struct fs_huge_block {
    LIST_ENTRY(fs_huge_block) link; /* while `pending` is not 0 */
    char *start;                    /* of the first range that lies wholly in the block */
    int count, pending;             /* ranges: all, and those with tries left */
    int next;                       /* where the look that is under way goes on */
    int64_t due, last_collapse;
    struct range ranges[];
};

static bool enabled;
static LIST_HEAD(, fs_huge_block) watched;
static int watched_count;
/* No block is due before this. */
static _Atomic int64_t earliest = INT64_MAX;

/* This clock advances only every few milliseconds, and takes a few nanoseconds to read. */
static int64_t coarse_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * FS_SECOND + now.tv_nsec;
}

static int collapse(char *range) { return madvise(range, RANGE, MADV_COLLAPSE) == 0 ? 0 : errno; }

/* EBUSY means that the control group is at its limit. */
static bool is_shortage(int error) { return error == ENOMEM || error == EBUSY; }

/* Null if the kernel collapses shared memory for this process, or might once it has the room. */
static const char *find_refusal(void)
{
    const struct fs_segment trial = fs_segment_create(
        (struct fs_segment_spec){.size = RANGE, .alignment = RANGE}, &(struct fs_segment_offer){0});
    if (!trial.address)
        return "off (there is no shared memory for a trial)";
    *trial.address = 1;
    const int error = collapse(trial.address);
    fs_segment_unmap(&trial);
    return error == 0 || error == EAGAIN || is_shortage(error)
               ? NULL
               : "off (the kernel refuses MADV_COLLAPSE on shared memory)";
}

const char *fs_huge_pages_start(char *arena, int64_t size)
{
    enabled = false;
    if (!fs_settings.huge_pages)
        return "off (FARSIDE_HUGE_PAGES)";
    if (sysconf(_SC_PAGESIZE) != PAGE)
        return "off (this kernel's pages are larger than 4 KiB already)";
    const char *refusal = find_refusal();
    if (refusal)
        return refusal;
    if (!arena)
        return "unused (the kernel allows them, but this rank has no arena)";
    if ((uintptr_t)arena % RANGE != 0)
        return "off (the arenas could not be mapped at a multiple of 2 MiB)";
    /* A huge page goes to the domain that has most of the small ones. */
    fs_prefer_own_domain(arena, size);
    enabled = true;
    return "on (for the filled parts of blocks of 16 MiB or more)";
}

static void stop_watching(struct fs_huge_block *block)
{
    LIST_REMOVE(block, link);
    block->pending = 0;
    if (--watched_count == 0)
        earliest = INT64_MAX;
}

void fs_huge_pages_stop(void)
{
    while (!LIST_EMPTY(&watched))
        stop_watching(LIST_FIRST(&watched));
    enabled = false;
}

static int *wasted_like(const struct fs_huge_block *block)
{
    return &wasted[__builtin_clz(block->count)];
}

/* The blocks share the time for looking equally, so a vast one does not hold up the others. */
static int64_t gap_of(const struct fs_huge_block *block)
{
    return LOOK_GAP * block->pending * watched_count;
}

static int64_t payback_of(const struct fs_huge_block *block) { return PAYBACK * block->count; }

static void schedule(struct fs_huge_block *block, int64_t delay)
{
    block->next = 0;
    block->due = coarse_now() + delay;
    earliest = fs_min(earliest, block->due);
}

struct fs_huge_block *fs_huge_pages_add(struct fs_range bytes)
{
    if (!enabled || bytes.end - bytes.start < SMALLEST_BLOCK)
        return NULL;
    const int64_t start = (bytes.start + RANGE - 1) & -RANGE;
    const int count = (int)((bytes.end - start) / RANGE);
    struct fs_huge_block *block = fs_calloc(1, sizeof *block + count * sizeof *block->ranges);
    block->start = (char *)start;
    block->count = block->pending = count;
    for (int i = 0; i < count; i++)
        block->ranges[i].tries = TRIES;
    LIST_INSERT_HEAD(&watched, block, link);
    watched_count++;
    schedule(block, *wasted_like(block) < MOST_WASTED ? LOOK_GAP * count : payback_of(block));
    return block;
}

void fs_huge_pages_remove(struct fs_huge_block *block)
{
    if (!block)
        return;
    if (block->pending)
        stop_watching(block);
    if (block->last_collapse && coarse_now() - block->last_collapse < payback_of(block))
        *wasted_like(block) = (int)fs_min(*wasted_like(block) + 1, MOST_WASTED);
    else if (block->last_collapse)
        *wasted_like(block) = 0;
    free(block);
}

int64_t fs_huge_pages_due(void)
{
    const int64_t due = atomic_load_explicit(&earliest, memory_order_relaxed);
    if (due == INT64_MAX)
        return 0;
    const int64_t now = coarse_now();
    return now >= due ? now : 0;
}

/* For shared memory, mincore also counts the pages that only other ranks have touched. */
static bool is_filled(char *start, struct range *range)
{
    unsigned char resident[PAGES];
    if (mincore(start + (size_t)range->untouched * PAGE, PAGE, resident) != 0 ||
        !(resident[0] & 1) || mincore(start, RANGE, resident) != 0)
        return false;
    for (int page = PAGES - 1; page >= 0; page--)
        if (!(resident[page] & 1)) {
            range->untouched = page;
            return false;
        }
    return true;
}

static void try_to_collapse(struct fs_huge_block *block, char *start, struct range *range)
{
    const int error = collapse(start);
    if (error)
        fs_debug(MEMORY, "no huge page at %p: %s", (void *)start, strerror(error));
    else
        block->last_collapse = coarse_now();
    range->tries = error ? range->tries - 1 : 0;
    if (range->tries == 0 && --block->pending == 0)
        stop_watching(block);
    /* The kernel may have searched long for a free huge page, and would for the next one too. */
    else if (is_shortage(error))
        schedule(block, payback_of(block) * watched_count);
}

/* Goes on with a look at a block. Returns whether it stopped to try a collapse. */
static bool look_at(struct fs_huge_block *block)
{
    while (block->next < block->count) {
        char *start = block->start + (size_t)block->next * RANGE;
        struct range *range = &block->ranges[block->next++];
        if (range->tries > 0 && is_filled(start, range)) {
            try_to_collapse(block, start, range);
            return true;
        }
    }
    schedule(block, gap_of(block));
    return false;
}

bool fs_huge_pages_step(int64_t time)
{
    int64_t soonest = INT64_MAX;
    for (struct fs_huge_block *block = LIST_FIRST(&watched); block;
         block = LIST_NEXT(block, link)) {
        if (block->due <= time && look_at(block))
            return true;
        soonest = fs_min(soonest, block->due);
    }
    earliest = soonest;
    return false;
}
