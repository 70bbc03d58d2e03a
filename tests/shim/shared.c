/* Shared windows: where the segments lie, and loads and stores through them. */
#include "tests/shim/support.h"

struct segment {
    char *base;
    MPI_Aint size;
    int unit;
};

static struct segment query(MPI_Win win, int rank)
{
    struct segment segment = {.size = -1};
    MPI_Win_shared_query(win, rank, &segment.size, &segment.unit, &segment.base);
    return segment;
}

/* Even and odd ranks ask for sizes[0] and sizes[1] bytes. */
static void check_segments(MPI_Comm host, const MPI_Aint sizes[2], bool apart)
{
    int rank, ranks;
    MPI_Comm_rank(host, &rank);
    MPI_Comm_size(host, &ranks);
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", apart ? "true" : "false");
    char *base;
    MPI_Win win;
    MPI_Win_allocate_shared(sizes[rank % 2], rank + 1, info, host, &base, &win);
    MPI_Info_free(&info);
    expect_ours(win);

    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
    struct segment next = query(win, (rank + 1) % ranks), first = {0};
    if (next.size)
        memset(next.base, (rank + 1) % ranks + 1, next.size);
    MPI_Win_sync(win);
    MPI_Barrier(host);
    MPI_Win_sync(win);

    char *end = NULL;
    for (int owner = 0; owner < ranks; owner++) {
        struct segment segment = query(win, owner);
        EXPECT_EQ(segment.size, sizes[owner % 2]);
        EXPECT_EQ(segment.unit, owner + 1);
        EXPECT_TRUE(owner != rank || segment.base == base);
        EXPECT(apart || !end || segment.base == end, "a gap before rank %d", owner);
        if (segment.size == 0) {
            EXPECT_TRUE(!apart || !segment.base);
            continue;
        }
        for (MPI_Aint i = 0; i < segment.size; i++)
            EXPECT_EQ(segment.base[i], owner + 1);
        char fetched = 0;
        MPI_Get(&fetched, 1, MPI_CHAR, owner, 0, 1, MPI_CHAR, win);
        MPI_Win_flush(owner, win);
        EXPECT_EQ(fetched, owner + 1);
        first = end ? first : segment;
        end = segment.base + segment.size;
    }
    struct segment lowest = query(win, MPI_PROC_NULL);
    EXPECT_EQ(lowest.size, first.size);
    EXPECT_TRUE(first.size == 0 || (lowest.base == first.base && lowest.unit == first.unit));
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

CASE(shared_segments_are_consecutive_unless_asked)
{
    static const MPI_Aint sizes[][2] = {{0, 4096}, {4096, 0}, {0, 0}, {13, 5001}};
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -test_rank, MPI_INFO_NULL, &host);
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        check_segments(host, sizes[i], false);
        check_segments(host, sizes[i], true);
    }
    MPI_Comm_free(&host);
}

/* Since MPI-4.1 a query on another flavour gives either the memory or a size of 0. */
WINDOW_CASE(a_query_on_any_flavour_tells_the_truth, 4, int)
{
    if (w->flavour == DYNAMIC)
        return;
    fill_ints(w->base, 4, 10 * w->rank);
    meet(w);
    for (int rank = 0; rank < w->ranks; rank++) {
        struct segment segment = query(w->win, rank);
        if (segment.size == 0 && w->flavour != ALLOCATED_SHARED)
            continue;
        EXPECT_EQ(segment.size, w->bytes);
        EXPECT_EQ(segment.unit, sizeof(int));
        expect_ints((int *)segment.base, 4, 10 * rank);
    }
}

CASE(a_flushed_put_is_seen_by_a_load)
{
    struct window w = window_open(ALLOCATED_SHARED, MPI_COMM_WORLD, 1, sizeof(int));
    const volatile int *theirs = (int *)query(w.win, w.next).base;
    MPI_Win_lock_all(0, w.win);
    for (int value = 1; value < 20; value++) {
        put_int(&w, &value, w.next, 0);
        MPI_Win_flush(w.next, w.win);
        EXPECT_EQ(*theirs, value);
    }
    MPI_Win_unlock_all(w.win);
    window_close(&w);
}
