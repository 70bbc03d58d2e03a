/* Filled blocks move to huge pages, and others do not. These cases are for two ranks of one node.
 */
#include "tests/memory/support.h"

#include <fcntl.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, HUGE_PAGE = 2 * MIB };
/* More than an arena keeps for reuse, so that each case starts on small pages. */
enum { BLOCK = 40 * MIB };
/* A block need not be aligned, so its two ends may stay on small pages. */
enum { INSIDE = BLOCK - HUGE_PAGE };
/* Looks are spaced in time. After this pause one is due for a block of the usual size. */
enum { PAUSE_MILLISECONDS = 20, MOST_PAUSES = 1000 };

static char *first_huge_page(char *block) { return block + (-(uintptr_t)block & (HUGE_PAGE - 1)); }

/* The arenas are at the same address in both ranks. */
static char *mates_part(struct block block)
{
    char *parts[2];
    MPI_Allgather(&block.mine, sizeof *parts, MPI_BYTE, parts, sizeof *parts, MPI_BYTE,
                  MPI_COMM_WORLD);
    return parts[1 - test_rank];
}

static void expect_pages(const char *memory, size_t bytes, char value)
{
    for (size_t i = 0; i < bytes; i += PAGE)
        EXPECT(memory[i] == value, "byte %zu is %d and not %d", i, memory[i], value);
}

static long huge_bytes(void) { return proc_bytes("smaps_rollup", "ShmemPmdMapped"); }

static void synchronize_a_few_times(struct block block)
{
    for (int i = 0; i < 12; i++) {
        sleep_milliseconds(PAUSE_MILLISECONDS);
        api_synchronize(block);
    }
}

static void await_huge_bytes(struct block block, long least)
{
    for (int i = 0, everywhere = false; !everywhere; i++) {
        EXPECT(i < MOST_PAUSES, "%ld bytes are on huge pages, and not %ld", huge_bytes(), least);
        sleep_milliseconds(PAUSE_MILLISECONDS);
        api_synchronize(block);
        everywhere = huge_bytes() >= least;
        MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    }
}

static struct block allocate_filled(size_t bytes, char value)
{
    const struct block block = api_allocate(bytes);
    memset(block.mine, value, bytes);
    return block;
}

/* Small pages would take 2 KiB of page tables for each MiB. */
CASE(a_mate_reads_a_filled_block_without_page_tables)
{
    const size_t bytes = test_setting("TEST_FULL", 0) ? 2048L * MIB : 128 * MIB;
    const struct block block = allocate_filled(bytes, (char)(1 + test_rank));
    const char *mate = mates_part(block);
    await_huge_bytes(block, (long)bytes - HUGE_PAGE);
    const long before = status_bytes("VmPTE");
    expect_pages(mate, bytes, (char)(2 - test_rank));
    const long gained = status_bytes("VmPTE") - before;
    EXPECT(gained < (long)bytes / 2048, "the page tables grew by %ld bytes", gained);
    EXPECT_TRUE(all_equal(block.mine, bytes, (char)(1 + test_rank)));
    api_free(block);
}

CASE(one_synchronization_is_enough)
{
    const struct block block = allocate_filled(BLOCK, 1);
    sleep_milliseconds(PAUSE_MILLISECONDS);
    api_synchronize(block);
    EXPECT_TRUE(huge_bytes() >= INSIDE / 2);
    api_free(block);
}

/* Rank 1 stays in one call from before the put until rank 0 has seen the huge pages. */
CASE(an_owner_that_waits_collapses_what_is_put)
{
    const struct block block = api_allocate(BLOCK);
    const char *mate = mates_part(block);
    if (test_rank == 0) {
        char *source = memset(test_alloc(BLOCK), 7, BLOCK);
        api_write(block, 1, source, BLOCK);
        free(source);
        for (int i = 0; huge_bytes() < INSIDE; i++) {
            EXPECT(i < MOST_PAUSES, "only %ld bytes are on huge pages", huge_bytes());
            sleep_milliseconds(PAUSE_MILLISECONDS);
            expect_pages(mate, BLOCK, 7);
        }
    }
    api_synchronize(block);
    EXPECT_TRUE(test_rank == 0 || all_equal(block.mine, BLOCK, 7));
    api_free(block);
}

static long resident_pages(char *memory, size_t bytes)
{
    unsigned char *resident = test_alloc(bytes / PAGE);
    EXPECT_EQ(mincore(memory, bytes, resident), 0);
    long count = 0;
    for (size_t page = 0; page < bytes / PAGE; page++)
        count += resident[page] & 1;
    free(resident);
    return count;
}

/* The one filled range shows when the block has been looked at. It comes last. */
CASE(untouched_pages_stay_untouched)
{
    enum { PLACES = 100 };
    const size_t bytes = 8192L * MIB, rest = bytes - 4L * HUGE_PAGE;
    const struct block block = api_allocate(bytes);
    char *start = first_huge_page(block.mine);
    memset(start, 1, HUGE_PAGE / 2);
    memset(start + HUGE_PAGE / 2 + PAGE, 1, HUGE_PAGE / 2 - PAGE);
    for (size_t place = 1; place <= PLACES; place++)
        start[place * 64 * MIB] = 1;
    const long touched = resident_pages(start, rest);
    memset(start + rest, 1, HUGE_PAGE);
    await_huge_bytes(block, HUGE_PAGE);
    EXPECT_EQ(resident_pages(start, rest), touched);
    EXPECT_EQ(huge_bytes(), HUGE_PAGE);
    start[HUGE_PAGE / 2] = 1;
    await_huge_bytes(block, 2L * HUGE_PAGE);
    api_free(block);
}

static struct block counted;
static char *mates_counters;
static atomic_bool is_counting;
static long rounds;

/* Each rank has a word in each page of both blocks. */
static void count_or_synchronize(int thread)
{
    if (thread == 0) {
        synchronize_a_few_times(counted);
        is_counting = false;
        return;
    }
    do {
        for (size_t at = test_rank * sizeof(long); at < BLOCK; at += PAGE) {
            ++*(volatile long *)(counted.mine + at);
            ++*(volatile long *)(mates_counters + at);
        }
        rounds++;
    } while (is_counting);
}

CASE(no_store_is_lost_during_a_collapse)
{
    counted = allocate_filled(BLOCK, 0);
    mates_counters = mates_part(counted);
    for (int i = 0, everywhere = false; !everywhere; i++) {
        EXPECT(i < MOST_PAUSES / 10, "only %ld bytes are on huge pages", huge_bytes());
        is_counting = true;
        run_threads(2, count_or_synchronize);
        everywhere = huge_bytes() >= INSIDE;
        MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    }
    for (size_t at = test_rank * sizeof(long); at < BLOCK; at += PAGE) {
        EXPECT_EQ(*(long *)(counted.mine + at), rounds);
        EXPECT_EQ(*(long *)(mates_counters + at), rounds);
    }
    api_free(counted);
}

/* A pipe holds on to a page as an adapter does. It sees a later store only if the page has stayed.
 */
CASE(a_pinned_page_stays_where_it_is)
{
    const struct block block = allocate_filled(BLOCK, 1);
    char *pinned = first_huge_page(block.mine), seen;
    int ends[2];
    EXPECT_EQ(pipe(ends), 0);
    EXPECT_EQ(vmsplice(ends[1], &(struct iovec){pinned, 1}, 1, 0), 1);
    await_huge_bytes(block, INSIDE - HUGE_PAGE);
    synchronize_a_few_times(block);
    EXPECT_TRUE(all_equal(block.mine, BLOCK, 1));
    *pinned = 2;
    EXPECT_TRUE(read(ends[0], &seen, 1) == 1 && seen == 2);
    close(ends[0]);
    close(ends[1]);
    api_free(block);
}

CASE(a_child_has_its_own_copy_of_huge_pages)
{
    const struct block block = allocate_filled(BLOCK, 1);
    char *mate = mates_part(block);
    await_huge_bytes(block, INSIDE);
    const struct child child = child_start();
    if (child.pid == 0) {
        const bool is_right = all_equal(block.mine, BLOCK, 1) && mate[BLOCK / 2] > 0;
        memset(block.mine, 3, BLOCK);
        memset(mate, 3, BLOCK);
        _exit(!is_right);
    }
    memset(block.mine, 2, BLOCK);
    EXPECT_EQ(child_finish(child), 0);
    api_synchronize(block);
    EXPECT_TRUE(all_equal(block.mine, BLOCK, 2) && is_dumped(block.mine + BLOCK / 2));
    api_free(block);
}

/* A freed block of this size is kept for reuse, so the small one lands inside a huge page. Freeing
 * the last one then returns the rest of that page to the system. */
CASE(huge_pages_are_reused_and_returned)
{
    enum { KEPT = 20 * MIB, SMALL = 3 * MIB + PAGE };
    api_free(api_allocate(2L * BLOCK));
    const struct block first = allocate_filled(KEPT, 1), last = api_allocate(2L * BLOCK);
    await_huge_bytes(first, KEPT - HUGE_PAGE);
    api_free(first);
    const struct block small = allocate_filled(SMALL, 2);
    EXPECT_TRUE(small.mine < first.mine + MIB && small.mine >= first.mine - MIB);
    api_free(last);
    EXPECT_TRUE(all_equal(small.mine, SMALL, 2));
    EXPECT_EQ(resident_pages(small.mine + SMALL + MIB, KEPT / 2), 0);
    api_free(small);
}

/* Which blocks count as short-lived is a matter of time, but these need 400 ms to pay. */
CASE(short_lived_blocks_come_to_be_left_alone)
{
    for (int round = 0, is_left_alone = false; !is_left_alone; round++) {
        EXPECT(round < 20, "every block was collapsed");
        const struct block block = allocate_filled(2L * BLOCK, 1);
        sleep_milliseconds(PAUSE_MILLISECONDS);
        api_synchronize(block);
        is_left_alone = huge_bytes() == 0;
        MPI_Allreduce(MPI_IN_PLACE, &is_left_alone, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
        if (is_left_alone)
            await_huge_bytes(block, 2L * BLOCK - HUGE_PAGE);
        api_free(block);
    }
}

/* The policy is asked of the mate's part, since it must bind whoever touches a page first. */
CASE(pages_prefer_their_owners_domain)
{
    const struct block block = api_allocate(BLOCK);
    char *mate = mates_part(block);
    unsigned long domains[16];
    unsigned cpu, own, mates;
    int policy;
    EXPECT_EQ(getcpu(&cpu, &own), 0);
    MPI_Sendrecv(&own, 1, MPI_UNSIGNED, 1 - test_rank, 0, &mates, 1, MPI_UNSIGNED, 1 - test_rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT_EQ(syscall(SYS_get_mempolicy, &policy, domains, 1025L, mate, (long)MPOL_F_ADDR), 0);
    EXPECT_EQ(policy, MPOL_PREFERRED);
    EXPECT_EQ(domains[mates / 64], 1UL << mates % 64);
    api_free(block);
}

CASE(a_filled_block_stays_on_small_pages)
{
    const struct block block = allocate_filled(BLOCK, 1);
    synchronize_a_few_times(block);
    EXPECT_EQ(huge_bytes(), 0);
    EXPECT_TRUE(all_equal(block.mine, BLOCK, 1));
    api_free(block);
}

/* It leaves the process without huge pages. */
CASE(the_kernel_may_begin_to_refuse)
{
    EXPECT_EQ(prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L), 0);
    a_filled_block_stays_on_small_pages();
}
