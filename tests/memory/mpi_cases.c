/* MPI's own calls for memory: in a forked child, in a core, and by the million. With costs that
 * grew with the count, a million would take hours. */
#include "tests/memory/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MILLION = 1000000 };

static MPI_Info aligned_to(const char *bytes)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", bytes);
    return info;
}

/* The block is larger than what is kept for reuse, so a parent would return its pages. */
CASE(a_childs_free_leaves_the_parents_block)
{
    enum { BYTES = 48 * MIB };
    char *block;
    MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &block);
    memset(block, 1, BYTES);
    const struct child child = child_start();
    if (child.pid == 0) {
        EXPECT_EQ(MPI_Free_mem(block), MPI_SUCCESS);
        EXPECT_EQ(MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &block), MPI_SUCCESS);
        _exit(!all_equal(memset(block, 2, BYTES), BYTES, 2));
    }
    EXPECT_EQ(child_finish(child), 0);
    EXPECT_TRUE(all_equal(block, BYTES, 1));
    MPI_Free_mem(block);
}

/* Each part is a whole number of pages of any size. A small window stays one mapping. */
CASE(a_core_has_the_ranks_part_of_a_shared_window)
{
    for (int small = 0; small <= 1; small++) {
        const MPI_Aint bytes = small ? MIB / 4 : 4 * MIB;
        MPI_Win win;
        MPI_Aint size;
        int unit;
        char *mine, *next;
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
        MPI_Win_shared_query(win, (test_rank + 1) % test_ranks, &size, &unit, &next);
        EXPECT_TRUE(is_dumped(mine) && is_dumped(mine + bytes - 1));
        EXPECT_TRUE(is_dumped(next) == small && is_dumped(next + bytes - 1) == small);
        MPI_Win_free(&win);
    }
}

static char *never_freed;

static void fork_at_exit(void)
{
    const struct child child = child_start();
    EXPECT_EQ(*never_freed, 1);
    *never_freed = child.pid ? 2 : 3;
    if (child.pid == 0)
        _exit(0);
    EXPECT_EQ(child_finish(child), 0);
    EXPECT_EQ(*never_freed, 2);
}

CASE(a_fork_after_finalize_is_the_same)
{
    MPI_Alloc_mem(1, MPI_INFO_NULL, &never_freed);
    *never_freed = 1;
    atexit(fork_at_exit);
}

static MPI_Win dynamic;
static MPI_Info hint;
static void *inherited;

/* The hint makes the block Farside's even where there is no arena. */
static void allocate_and_attach(void)
{
    void *block;
    MPI_Alloc_mem(64, hint, &block);
    MPI_Win_attach(dynamic, block, 64);
    MPI_Win_detach(dynamic, block);
    MPI_Free_mem(block);
}

static void detach_and_free(void)
{
    EXPECT_EQ(MPI_Win_detach(dynamic, inherited), MPI_SUCCESS);
    EXPECT_EQ(MPI_Free_mem(inherited), MPI_SUCCESS);
}

CASE(a_fork_while_another_thread_allocates)
{
    hint = aligned_to("128");
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &dynamic);
    MPI_Alloc_mem(64, hint, &inherited);
    MPI_Win_attach(dynamic, inherited, 64);
    fork_beside(allocate_and_attach, detach_and_free);
    detach_and_free();
    MPI_Win_free(&dynamic);
    MPI_Info_free(&hint);
}

/* Each kind leaves a gap that the next of its kind cannot use. Few blocks are touched. */
static void allocate_one(int i, MPI_Info wide, int **block)
{
    MPI_Alloc_mem(i % 2 ? 5000 : 100, i % 2 ? MPI_INFO_NULL : wide, block);
    EXPECT_EQ((uintptr_t)*block % (i % 2 ? 64 : 1024), 0);
    if (i % 101 == 0)
        **block = i;
}

static void churn_a_million_blocks(void)
{
    MPI_Info wide = aligned_to("1024");
    int **blocks = test_alloc(MILLION * sizeof *blocks), *order = shuffled(MILLION);
    for (int i = 0; i < MILLION; i++)
        allocate_one(i, wide, &blocks[i]);
    for (int i = 0; i < MILLION / 4; i++)
        MPI_Free_mem(blocks[order[i]]);
    for (int i = 0; i < MILLION / 4; i++)
        allocate_one(order[i], wide, &blocks[order[i]]);
    for (int i = 0; i < MILLION; i++) {
        EXPECT_TRUE(order[i] % 101 != 0 || *blocks[order[i]] == order[i]);
        MPI_Free_mem(blocks[order[i]]);
    }
    MPI_Info_free(&wide);
    free(blocks);
    free(order);
}

/* The other rank is there so that there are arenas. It sleeps, to leave its core to other tests. */
CASE(a_million_blocks)
{
    MPI_Request request;
    if (test_rank == 0)
        churn_a_million_blocks();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = false; !done; sleep_milliseconds(10))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

/* Rank 0 attaches a word out of every two, and the last rank reads some of them. */
CASE(a_million_regions)
{
    long(*cells)[2] = test_alloc(MILLION * sizeof *cells), got;
    int *order = shuffled(MILLION);
    MPI_Win win;
    MPI_Aint base;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = MILLION - 1; test_rank == 0 && i >= 0; i--) {
        cells[i][0] = i;
        MPI_Win_attach(win, cells[i], sizeof got);
    }
    MPI_Get_address(cells, &base);
    MPI_Bcast(&base, 1, MPI_AINT, 0, MPI_COMM_WORLD);
    for (int i = 0; test_rank == test_ranks - 1 && i < 100; i++) {
        const MPI_Aint address = base + order[i] * (MPI_Aint)sizeof *cells;
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
        MPI_Get(&got, 1, MPI_LONG, 0, address, 1, MPI_LONG, win);
        MPI_Win_unlock(0, win);
        EXPECT_EQ(got, order[i]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; test_rank == 0 && i < MILLION; i++)
        MPI_Win_detach(win, cells[order[i]]);
    MPI_Win_free(&win);
    free(cells);
    free(order);
}

CASE(a_window_over_filled_memory_starts_on_huge_pages)
{
    enum { BYTES = 64 * MIB };
    char *memory;
    MPI_Win win;
    MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &memory);
    memset(memory, 1, BYTES);
    sleep_milliseconds(20); /* looks are spaced in time */
    MPI_Win_create(memory, BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    EXPECT_TRUE(proc_bytes("smaps_rollup", "ShmemPmdMapped") > BYTES / 2);
    MPI_Win_free(&win);
    MPI_Free_mem(memory);
}
