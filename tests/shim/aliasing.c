/* Calls that are given one piece of memory in two roles. */
#include "tests/shim/support.h"

/* Under a lock of its own an operation may be kept back, to travel with the request for it. */
static int swap_in_place(const struct window *w, int rank, MPI_Aint cell, int guess, int next)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
    MPI_Compare_and_swap(&next, &guess, &guess, MPI_INT, rank, at(w, rank, cell), w->win);
    MPI_Win_unlock(rank, w->win);
    return guess;
}

static void swap_on(const struct window *w, int rank, MPI_Aint cell)
{
    EXPECT_EQ(swap_in_place(w, rank, cell, 3, 4), 0);
    EXPECT_EQ(swap_in_place(w, rank, cell, 0, 7), 0);
    EXPECT_EQ(swap_in_place(w, rank, cell, 0, 8), 7);
    EXPECT_EQ(swap_in_place(w, rank, cell, 7, 0), 7);
}

/* A target that waits in MPI_Barrier serves its private memory itself. One that waits in another
 * collective leaves that to the kernel. */
WINDOW_CASE(the_result_of_a_swap_replaces_its_guess, 1, int)
{
    swap_on(w, w->rank, 0);
    meet(w);
    for (int serving = 0; serving < 2; serving++) {
        int any = 0;
        if (w->rank == 0)
            swap_on(w, w->next, 0);
        if (!serving)
            MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, w->comm);
        meet(w);
    }
}

WINDOW_CASE(a_retry_loop_with_one_variable_counts_right, 1, int)
{
    enum { DRAWS = 20 };
    int tickets[DRAWS];
    MPI_Win_lock_all(0, w->win);
    for (int i = 0; i < DRAWS; i++) {
        int seen = -1, next;
        do {
            tickets[i] = seen;
            next = seen + 1;
            MPI_Compare_and_swap(&next, &seen, &seen, MPI_INT, 0, at(w, 0, 0), w->win);
            MPI_Win_flush(0, w->win);
        } while (seen != tickets[i]);
    }
    MPI_Win_unlock_all(w->win);
    expect_each_ticket_once(w->comm, tickets, DRAWS);
}

/* MPI wants origin and result apart, but libraries that use the processor's atomics do not mind. */
WINDOW_CASE(the_result_of_one_element_replaces_its_origin, 1, int)
{
    const MPI_Aint cell = at(w, w->next, 0);
    int value = 5;
    MPI_Win_lock_all(0, w->win);
    MPI_Fetch_and_op(&value, &value, MPI_INT, w->next, cell, MPI_SUM, w->win);
    MPI_Win_flush(w->next, w->win);
    EXPECT_EQ(value, 0);
    value = 6;
    MPI_Get_accumulate(&value, 1, MPI_INT, &value, 1, MPI_INT, w->next, cell, 1, MPI_INT,
                       MPI_REPLACE, w->win);
    MPI_Win_flush(w->next, w->win);
    EXPECT_EQ(value, 5);
    value = 7;
    MPI_Compare_and_swap(&value, &(int){6}, &value, MPI_INT, w->next, cell, w->win);
    MPI_Win_flush(w->next, w->win);
    EXPECT_EQ(value, 6);
    EXPECT_EQ(read_int(w, w->next, 0), 7);
    MPI_Win_unlock_all(w->win);
}

/* This too is beyond the standard, and works where a library copies with the C library. */
WINDOW_CASE(a_contiguous_copy_to_oneself_may_overlap, 1024, int)
{
    int *cells = w->base;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank, 0, w->win);
    for (int count = 2; count < 1000; count += count / 2) {
        fill_ints(cells, count, 1);
        MPI_Put(cells, count, MPI_INT, w->rank, at(w, w->rank, 1), count, MPI_INT, w->win);
        MPI_Win_flush(w->rank, w->win);
        expect_ints(cells + 1, count, 1);
        MPI_Get(cells, count, MPI_INT, w->rank, at(w, w->rank, 1), count, MPI_INT, w->win);
        MPI_Win_flush(w->rank, w->win);
        expect_ints(cells, count, 1);
    }
    MPI_Win_unlock(w->rank, w->win);
}
