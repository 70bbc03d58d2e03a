/* The life of windows: their sizes, communicators and memory. */
#include "tests/shim/support.h"

static void pass_round(const struct window *w)
{
    int value = w->rank + 1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->next, 0, w->win);
    put_int(w, &value, w->next, 0);
    MPI_Win_unlock(w->next, w->win);
    meet(w);
    EXPECT_EQ(own_int(w, 0), w->previous + 1);
}

WINDOW_CASE(every_flavour_carries_data, 1, int) { pass_round(w); }

/* The ranks are reversed, and each half makes a different number of windows. */
CASE(windows_on_one_process_and_on_parts_of_the_job)
{
    MPI_Comm half, reversed;
    MPI_Comm_split(MPI_COMM_WORLD, test_rank % 2, -test_rank, &half);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -test_rank, &reversed);
    for (enum flavour flavour = 0; flavour < FLAVOURS; flavour++) {
        MPI_Comm comms[] = {MPI_COMM_SELF, half, reversed, half};
        for (int i = 0; i < 3 + test_rank % 2; i++) {
            struct window w = window_open(flavour, comms[i], 1, sizeof(int));
            pass_round(&w);
            window_close(&w);
        }
    }
    MPI_Comm_free(&half);
    MPI_Comm_free(&reversed);
}

/* A group names processes, which have other ranks in the window than in the group's source. */
CASE(a_window_outlives_its_communicator)
{
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -test_rank, &reversed);
    struct window w = window_open(ALLOCATED, reversed, 1, sizeof(int));
    MPI_Comm_free(&reversed);
    MPI_Group world, origin, target;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, (int[]){test_ranks - 1 - w.previous}, &origin);
    MPI_Group_incl(world, 1, (int[]){test_ranks - 1 - w.next}, &target);

    MPI_Win_fence(0, w.win);
    add_int(&w, &w.ranks, w.next, 0);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
    MPI_Win_post(origin, 0, w.win);
    MPI_Win_start(target, 0, w.win);
    add_int(&w, &w.rank, w.next, 0);
    MPI_Win_complete(w.win);
    MPI_Win_wait(w.win);
    EXPECT_EQ(own_int(&w, 0), w.ranks + w.previous);
    MPI_Group_free(&world);
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
    window_close(&w);
}

/* A displacement is scaled by the target's unit, not the origin's. */
CASE(sizes_and_units_differ_between_ranks)
{
    for (enum flavour flavour = 0; flavour < DYNAMIC; flavour++) {
        int unit = 3 + 2 * test_rank, theirs;
        struct window w = window_open(flavour, MPI_COMM_WORLD, 7 + test_rank, unit);
        MPI_Sendrecv(&unit, 1, MPI_INT, w.previous, 0, &theirs, 1, MPI_INT, w.next, 0, w.comm,
                     MPI_STATUS_IGNORE);
        char *marks = memset(test_alloc(theirs), 1, theirs);
        MPI_Win_fence(0, w.win);
        MPI_Put(marks, theirs, MPI_CHAR, w.next, 6, theirs, MPI_CHAR, w.win);
        MPI_Win_fence(0, w.win);
        for (size_t i = 0; i < w.bytes; i++)
            EXPECT_EQ(((char *)w.base)[i], i / unit == 6);
        free(marks);
        window_close(&w);
    }
}

CASE(only_one_rank_has_memory)
{
    for (enum flavour flavour = 0; flavour < FLAVOURS; flavour++) {
        if (flavour == ALLOCATED_SHARED)
            continue;
        int owner = (int)flavour % test_ranks;
        struct window w = window_open(flavour, MPI_COMM_WORLD, test_rank == owner, sizeof(int));
        MPI_Win_lock_all(0, w.win);
        int ticket = take_ticket(&w, owner, 0);
        MPI_Win_unlock_all(w.win);
        expect_each_ticket_once(w.comm, &ticket, 1);
        window_close(&w);
    }
}

CASE(an_empty_window_has_epochs)
{
    MPI_Win win;
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    expect_ours(win);
    MPI_Win_fence(0, win);
    EXPECT_EQ(MPI_Put(NULL, 0, MPI_INT, 0, 0, 0, MPI_INT, win), MPI_SUCCESS);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    EXPECT_EQ(MPI_Get(NULL, 0, MPI_INT, 0, 0, 0, MPI_INT, win), MPI_SUCCESS);
    MPI_Win_unlock(0, win);
    MPI_Win_free(&win);
}

/* The second window starts inside the first one's memory, which keeps its contents. */
WINDOW_CASE(two_windows_over_the_same_memory, 2000, int)
{
    enum { FIRST = 1027, ADDS = 50 };
    int *cells = w->base, one = 1;
    cells[FIRST] = 100;
    MPI_Win inner;
    MPI_Win_create(cells + FIRST, sizeof(int), 1, MPI_INFO_NULL, w->comm, &inner);
    for (int i = 0; i < 2; i++) {
        MPI_Win win = i ? w->win : inner;
        MPI_Win_fence(0, win);
        for (int add = 0; add < ADDS; add++)
            MPI_Accumulate(&one, 1, MPI_INT, 0, i ? at(w, 0, FIRST) : 0, 1, MPI_INT, MPI_SUM, win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    }
    /* Each window has locks of its own. */
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank, 0, inner);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank, 0, w->win);
    EXPECT_EQ(cells[FIRST], 100 + (w->rank == 0 ? 2 * ADDS * w->ranks : 0));
    MPI_Win_unlock(w->rank, inner);
    MPI_Win_unlock(w->rank, w->win);
    MPI_Win_free(&inner);
    EXPECT_TRUE(cells[FIRST] >= 100);
}

CASE(ranks_bring_different_kinds_of_memory)
{
    for (int turn = 0; turn < 2; turn++) {
        enum flavour flavour = (test_rank + turn) % 2 ? ON_HEAP : ON_ALLOC_MEM;
        struct window w = window_open(flavour, MPI_COMM_WORLD, 1, sizeof(int));
        pass_round(&w);
        window_close(&w);
    }
}

CASE(allocated_memory_is_aligned_and_apart)
{
    enum { BLOCKS = 40 };
    int *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        MPI_Alloc_mem(i * i * i * (MPI_Aint)sizeof(int), MPI_INFO_NULL, &blocks[i]);
        EXPECT_EQ((uintptr_t)blocks[i] % _Alignof(max_align_t), 0);
        fill_ints(blocks[i], i * i * i, i);
    }
    for (int i = 0; i < BLOCKS; i++) {
        int block = i * 7 % BLOCKS;
        expect_ints(blocks[block], block * block * block, block);
        MPI_Free_mem(blocks[block]);
    }
}

CASE(many_windows_are_locked_at_once)
{
    enum { WINDOWS = 100 };
    static MPI_Win wins[WINDOWS];
    static int *cells[WINDOWS], values[WINDOWS], own[WINDOWS];
    int next = (test_rank + 1) % test_ranks;
    fill_ints(values, WINDOWS, 1);
    for (int i = 0; i < WINDOWS; i++) {
        cells[i] = &own[i];
        if (i % 2)
            MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cells[i], &wins[i]);
        else
            MPI_Win_create(cells[i], sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &wins[i]);
    }
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, wins[i]);
        MPI_Put(&values[i], 1, MPI_INT, next, 0, 1, MPI_INT, wins[i]);
    }
    for (int i = 0; i < WINDOWS; i++)
        MPI_Win_unlock(next, wins[i]);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < WINDOWS; i++) {
        int window = i * 7 % WINDOWS;
        EXPECT_EQ(*cells[window], values[window]);
        MPI_Win_free(&wins[window]);
    }
}

CASE(an_alignment_can_be_asked_for)
{
    enum { ALIGNMENT = 1 << 21 };
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "2097152");
    void *memory, *base;
    MPI_Win win;
    MPI_Alloc_mem(8, info, &memory);
    MPI_Win_allocate(8, 1, info, MPI_COMM_WORLD, &base, &win);
    EXPECT_EQ((uintptr_t)memory % ALIGNMENT, 0);
    EXPECT_EQ((uintptr_t)base % ALIGNMENT, 0);
    MPI_Win_free(&win);
    MPI_Free_mem(memory);
    MPI_Info_free(&info);
}

static int use_and_free(MPI_Comm comm, int key, void *window, void *extra)
{
    (void)comm, (void)key, (void)extra;
    struct window *w = window;
    MPI_Win_fence(0, w->win);
    put_int(w, &w->ranks, w->next, 0);
    MPI_Win_fence(0, w->win);
    EXPECT_EQ(own_int(w, 0), w->ranks);
    window_close(w);
    return MPI_SUCCESS;
}

/* Libraries clean up from a callback on MPI_COMM_SELF, and many programs never do. */
CASE(windows_last_into_finalize)
{
    static struct window tidied, forgotten;
    tidied = window_open(ON_ALLOC_MEM, MPI_COMM_WORLD, 1, sizeof(int));
    forgotten = window_open(ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
    pass_round(&forgotten);
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, use_and_free, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &tidied);
    MPI_Comm_free_keyval(&key);
}
