/* Sizes beyond 32 bits, and memory that must stay bounded. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "tests/shim/support.h"

#define GIB ((MPI_Aint)1 << 30)

static long peak_mebibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

/* The peak never falls, so the cases that watch it run in jobs of their own, or first. */
static void expect_growth_below(long before, long mebibytes)
{
    long growth = peak_mebibytes() - before;
    EXPECT(growth < mebibytes, "memory grew by %ld MiB", growth);
}

CASE(a_flood_of_sums_on_a_sleeping_rank)
{
    enum { INTS = 1024, SUMS = 40000 }; /* 156 MiB from each origin */
    static int values[INTS];
    fill_ints(values, INTS, 0);
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, INTS, sizeof(int));
    long before = peak_mebibytes();
    MPI_Win_fence(0, w.win);
    if (w.rank == 0)
        sleep_milliseconds(500);
    for (int i = 0; i < SUMS && w.rank != 0; i++)
        MPI_Accumulate(values, INTS, MPI_INT, 0, 0, INTS, MPI_INT, MPI_SUM, w.win);
    MPI_Win_fence(0, w.win);
    for (int i = 0; i < INTS && w.rank == 0; i++)
        EXPECT_EQ(own_int(&w, i), i * SUMS * (w.ranks - 1));
    expect_growth_below(before, 64);
    window_close(&w);
}

/* Three ints, at the start, in the middle and at the very end. */
static void reach_across(MPI_Win win, char *base, MPI_Aint bytes, int next)
{
    int values[] = {1, 2, 3}, fetched[3] = {0};
    MPI_Aint places[] = {0, bytes / 2, bytes - (MPI_Aint)sizeof(int)};
    MPI_Datatype far;
    MPI_Type_create_hindexed_block(3, 1, places, MPI_INT, &far);
    expect_ours(win);
    MPI_Win_fence(0, win);
    MPI_Put(values, 3, MPI_INT, next, 0, 1, committed(far), win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < 3; i++)
        MPI_Fetch_and_op(&values[i], &fetched[i], MPI_INT, next, places[i], MPI_SUM, win);
    MPI_Win_fence(0, win);
    expect_ints(fetched, 3, 1);
    for (int i = 0; i < 3; i++)
        EXPECT_EQ(*(int *)(base + places[i]), 2 * values[i]);
    MPI_Type_free(&far);
    MPI_Win_free(&win);
}

CASE(untouched_gigabytes_cost_nothing)
{
    const MPI_Aint bytes = 5 * GIB;
    long before = peak_mebibytes();
    int next = (test_rank + 1) % test_ranks;
    MPI_Win win;
    char *base;
    MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    reach_across(win, base, bytes, next);

    MPI_Win_allocate_shared(GIB, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    reach_across(win, base, GIB, next);

    base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
    EXPECT_TRUE(base != MAP_FAILED);
    MPI_Win_create(base, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    reach_across(win, base, bytes, next);
    munmap(base, bytes);
    expect_growth_below(before, 64);
}

/* A list of this type's blocks would take hundreds of megabytes. */
CASE(a_regular_type_stays_small)
{
    enum { BLOCKS = 16 << 20 };
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, 2 * BLOCKS, 1);
    char *values = memset(test_alloc(BLOCKS), 1, BLOCKS);
    MPI_Datatype alternate = vector_of(BLOCKS, 1, 2, MPI_CHAR);
    long before = peak_mebibytes();
    MPI_Win_fence(0, w.win);
    MPI_Put(values, BLOCKS, MPI_CHAR, w.next, 0, 1, alternate, w.win);
    MPI_Win_fence(0, w.win);
    for (int i = 0; i < 2 * BLOCKS; i++)
        EXPECT(((char *)w.base)[i] == (i % 2 == 0), "byte %d", i);
    expect_growth_below(before, 64);
    MPI_Type_free(&alternate);
    free(values);
    window_close(&w);
}

/* The source's rows overlap, each starting one int after the last, so only the target is huge. */
CASE(one_strided_put_of_over_two_gigabytes)
{
    enum { ROWS = 2100, INTS = 1 << 18, STRIDE = INTS + 1 };
    static int values[ROWS + INTS];
    fill_ints(values, COUNT_OF(values), 1);
    size_t cells = test_rank == 0 ? (size_t)ROWS * STRIDE : 0;
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, cells, sizeof(int));
    MPI_Datatype source = vector_of(ROWS, INTS, 1, MPI_INT);
    MPI_Datatype target = vector_of(ROWS, INTS, STRIDE, MPI_INT);
    MPI_Win_fence(0, w.win);
    if (w.rank == w.ranks - 1)
        MPI_Put(values, 1, source, 0, 0, 1, target, w.win);
    MPI_Win_fence(0, w.win);
    for (size_t row = 0; row < ROWS && w.rank == 0; row++) {
        const int *cell = (int *)w.base + row * STRIDE;
        EXPECT(memcmp(cell, values + row, INTS * sizeof(int)) == 0 && !cell[INTS], "row %zu", row);
    }
    MPI_Type_free(&source);
    MPI_Type_free(&target);
    window_close(&w);
}
