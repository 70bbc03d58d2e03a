/* Each rank of the world is an address space of the index, and one more space is for places in an
 * arena. How an allocation is entered decides what it costs:
 *
 *   symmetric   Its parts are at one place in all arenas. One record serves all members.
 *   small       A record for each member.
 *   any other   A record for each member that is looked up, within a budget. Beyond that a look-up
 *               tries these allocations one by one. */
#include "armci/directory.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { SMALL_GROUP = 16, LAZY_RECORDS = 1 << 17, LAZY_RECORDS_EACH = 64 };

struct fs_recent_block fs_recent_blocks[FS_RECENT_BLOCKS];

static int64_t symmetric_count;
static const struct fs_block *last_bounds; /* the symmetric record found last, without threads */
static struct fs_home *homes;              /* by world rank */
static TAILQ_HEAD(lazy_list, fs_listing) lazy = TAILQ_HEAD_INITIALIZER(lazy);
static const struct fs_listing *last_tried; /* the one of those that answered last */
static uint64_t last_serial;
static uint64_t *indexed_serials; /* by rank: its blocks are in the index up to this serial */
static int64_t lazy_budget;
/* It advances whenever a block that a thread has found may have gone. */
static _Atomic uint64_t generation;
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

static int arena_space(void) { return fs_armci.size; }

void fs_directory_start(void)
{
    fs_block_index_start(arena_space() + 1);
    indexed_serials = fs_calloc(fs_armci.size, sizeof *indexed_serials);
    homes = fs_calloc(fs_armci.size, sizeof *homes);
    for (int proc = 0; proc < fs_armci.size; proc++)
        homes[proc] = fs_armci.runtime->homes[fs_armci.peer_of[proc]];
    lazy_budget = LAZY_RECORDS;
}

static void forget_recent_blocks(void)
{
    generation++;
    for (int proc = 0; proc < fs_min(fs_armci.size, FS_RECENT_BLOCKS); proc++)
        fs_recent_blocks[proc].block.size = 0;
    last_bounds = NULL;
    last_tried = NULL;
}

void fs_directory_stop(void)
{
    forget_recent_blocks();
    fs_block_index_stop();
    free(indexed_serials);
    free(homes);
    TAILQ_INIT(&lazy);
    symmetric_count = 0;
}

/* Empty if the rank is no member. It is written in place, field by field: the caller reads it at
 * once, and wider copies in between would stall the processor for longer than all the rest. */
static inline __attribute__((always_inline)) void
describe(struct fs_block *block, struct fs_window *window, int rank, int proc)
{
    block->size = (unsigned)rank < (unsigned)window->size ? fs_member_size(window, rank) : 0;
    if (block->size == 0)
        return;
    block->base = homes[proc].arena + fs_member_field(window, FS_PLACE, rank);
    block->window = window;
    block->rank = rank;
    block->proc = proc;
    block->map = homes[proc].mate < 0 ? NULL : fs_armci.runtime->backend.mapping(window, rank);
}

static struct fs_block block_of(const struct fs_listing *listing, int proc)
{
    struct fs_block block = {0};
    describe(&block, listing->window, fs_group_rank_of(listing->group, proc), proc);
    return block;
}

static bool enter(struct fs_listing *listing, struct fs_block block)
{
    struct fs_indexed_block *record = block.size ? fs_block_index_add(block) : NULL;
    if (record) {
        record->next = listing->blocks;
        listing->blocks = record;
    }
    return record;
}

/* Returns whether that record finds every part. It may overlap another's if this rank could not pad
 * its own part, and members without an arena are at a place of their own. */
static bool enter_symmetric(struct fs_listing *listing)
{
    struct fs_window *window = listing->window;
    /* Its `rank` is the group's first world rank if the others follow that, and otherwise -1. */
    const struct fs_block bounds = {
        .base = window->symmetric_place,
        .size = window->symmetric_size,
        .window = window,
        .rank = listing->group->by_proc ? -1 : listing->group->world_ranks[0],
        .proc = arena_space()};
    if (!enter(listing, bounds))
        return false;
    symmetric_count++;
    return !window->members.column[FS_PLACE].detail;
}

void fs_directory_add(struct fs_listing *listing)
{
    const struct fs_group *group = listing->group;
    pthread_rwlock_wrlock(&lock);
    const bool is_entered = enter_symmetric(listing);
    if (!is_entered && group->size <= SMALL_GROUP) {
        for (int rank = 0; rank < group->size; rank++)
            enter(listing, block_of(listing, group->world_ranks[rank]));
    } else if (!is_entered) {
        listing->lazy_serial = ++last_serial;
        TAILQ_INSERT_TAIL(&lazy, listing, lazy_link);
        lazy_budget += LAZY_RECORDS_EACH;
    }
    pthread_rwlock_unlock(&lock);
}

void fs_directory_remove(struct fs_listing *listing)
{
    pthread_rwlock_wrlock(&lock);
    for (struct fs_indexed_block *record; (record = listing->blocks);) {
        listing->blocks = record->next;
        if (record->block.proc == arena_space())
            symmetric_count--;
        else if (listing->lazy_serial)
            lazy_budget++;
        fs_block_index_remove(record);
    }
    if (listing->lazy_serial) {
        TAILQ_REMOVE(&lazy, listing, lazy_link);
        lazy_budget -= LAZY_RECORDS_EACH;
    }
    forget_recent_blocks();
    pthread_rwlock_unlock(&lock);
}

static inline __attribute__((always_inline)) bool
find_symmetric(int proc, uint64_t address, struct fs_block *block, bool threaded)
{
    const uint64_t place = address - homes[proc].arena;
    const struct fs_block *bounds = last_bounds;
    if (threaded || !bounds || !fs_block_holds(bounds, place, 1)) {
        if (symmetric_count == 0 || !(bounds = fs_block_index_find(arena_space(), place)))
            return false;
        if (!threaded)
            last_bounds = bounds;
    }
    const struct fs_listing *listing = bounds->window->owner;
    describe(block, bounds->window,
             bounds->rank >= 0 ? proc - bounds->rank : fs_group_rank_of(listing->group, proc),
             proc);
    return fs_block_holds(block, address, 1);
}

static inline __attribute__((always_inline)) bool
find_indexed(int proc, uint64_t address, struct fs_block *block, bool threaded)
{
    if (find_symmetric(proc, address, block, threaded))
        return true;
    const struct fs_block *indexed = fs_block_index_find(proc, address);
    if (indexed)
        *block = *indexed;
    return indexed;
}

/* Goes through the allocations that this rank's index lacks, oldest first, and enters them while
 * the budget lasts. Empty if none holds the address. */
__attribute__((noinline)) static struct fs_block find_lazily(int proc, uint64_t address)
{
    struct fs_block block = last_tried ? block_of(last_tried, proc) : (struct fs_block){0};
    if (lazy_budget <= 0 && fs_block_holds(&block, address, 1))
        return block;
    struct fs_listing *first = NULL;
    for (struct fs_listing *listing = TAILQ_LAST(&lazy, lazy_list);
         listing && listing->lazy_serial > indexed_serials[proc];
         listing = TAILQ_PREV(listing, lazy_list, lazy_link))
        first = listing;
    for (struct fs_listing *listing = first; listing; listing = TAILQ_NEXT(listing, lazy_link)) {
        block = block_of(listing, proc);
        if (lazy_budget > 0) {
            lazy_budget -= enter(listing, block);
            indexed_serials[proc] = listing->lazy_serial;
        }
        if (fs_block_holds(&block, address, 1)) {
            last_tried = listing;
            return block;
        }
    }
    return (struct fs_block){0};
}

__attribute__((noinline)) static void find_under_lock(int proc, uint64_t address,
                                                      struct fs_block *block)
{
    pthread_rwlock_rdlock(&lock);
    const bool found = find_indexed(proc, address, block, true);
    pthread_rwlock_unlock(&lock);
    if (found)
        return;
    pthread_rwlock_wrlock(&lock);
    if (!find_indexed(proc, address, block, true))
        *block = find_lazily(proc, address);
    pthread_rwlock_unlock(&lock);
}

const struct fs_block *fs_directory_find(int proc, uint64_t address)
{
    static _Thread_local struct {
        struct fs_block block;
        uint64_t generation;
    } own;
    if (fs_armci.threaded) {
        if (own.generation != generation || own.block.proc != proc ||
            !fs_block_holds(&own.block, address, 1)) {
            own.generation = generation;
            find_under_lock(proc, address, &own.block);
        }
        return &own.block;
    }
    struct fs_block *recent = &fs_recent_blocks[(unsigned)proc % FS_RECENT_BLOCKS].block;
    if (!find_indexed(proc, address, recent, false))
        *recent = find_lazily(proc, address);
    return recent;
}

void fs_refuse_range(const char *call, int proc, uint64_t address, uint64_t bytes)
{
    const struct fs_block block = *fs_directory_find(proc, address);
    if (!block.window)
        fs_die("%s: address %#" PRIx64 " is in no allocation of rank %d; use a pointer that "
               "ARMCI_Malloc gave for that rank",
               call, address, proc);
    fs_die("%s: the transfer spans %" PRIu64 " bytes from offset %" PRIu64 " of rank %d's "
           "allocation at %#" PRIx64 ", which has only %" PRIu64,
           call, bytes, address - block.base, proc, block.base, block.size);
}
