/* Atomicity and ordering of accumulates. Under a mixed placement, the same cell is updated by its
 * owner, by a rank on its node and by remote ranks. */
#include "tests/shim/elements.h"

enum { ROUNDS = 30, INTS = 30000 };

WINDOW_CASE(every_kind_of_update_is_atomic_against_the_others, 2, int)
{
    int tickets[ROUNDS], one = 1, ones[] = {1, 1}, old[2];
    MPI_Aint counter = at(w, 0, 0);
    MPI_Win_lock_all(0, w->win);
    for (int round = 0; round < ROUNDS; round++) {
        int way = (round + w->rank) % 3;
        if (way == 0) {
            old[0] = take_ticket(w, 0, 0);
        } else if (way == 1) {
            MPI_Get_accumulate(ones, 2, MPI_INT, old, 2, MPI_INT, 0, counter, 2, MPI_INT, MPI_SUM,
                               w->win);
            MPI_Win_flush_local(0, w->win);
        } else {
            int guess;
            old[0] = 0;
            do {
                guess = old[0];
                int next = guess + 1;
                MPI_Compare_and_swap(&next, &guess, old, MPI_INT, 0, counter, w->win);
                MPI_Win_flush(0, w->win);
            } while (old[0] != guess);
        }
        if (way != 1)
            add_int(w, &one, 0, 1);
        tickets[round] = old[0];
    }
    MPI_Win_unlock_all(w->win);
    expect_each_ticket_once(w->comm, tickets, ROUNDS);
    EXPECT_EQ(own_int(w, 1), w->rank == 0 ? ROUNDS * w->ranks : 0);
}

/* Each rank starts at another cell, so no two cut the range at the same places. */
WINDOW_CASE(overlapping_sums_lose_nothing, INTS + 64, int)
{
    static int values[INTS];
    fill_ints(values, INTS, 1);
    MPI_Win_lock_all(0, w->win);
    for (int round = 0; round < 5; round++)
        MPI_Accumulate(values, INTS, MPI_INT, 0, at(w, 0, w->rank % 64), INTS, MPI_INT, MPI_SUM,
                       w->win);
    MPI_Win_unlock_all(w->win);
    meet(w);
    for (int cell = 0; cell < INTS + 64 && w->rank == 0; cell++) {
        int sum = 0;
        for (int rank = 0; rank < w->ranks; rank++)
            if (cell >= rank % 64 && cell < rank % 64 + INTS)
                sum += 5 * values[cell - rank % 64];
        EXPECT_EQ(own_int(w, cell), sum);
    }
}

/* With no flush between them, one origin's accumulates still apply in the order of issue. */
WINDOW_CASE(a_small_accumulate_does_not_overtake_a_large_one, INTS, int)
{
    static int values[INTS], fetched[INTS];
    int minus = -1, seen[2];
    MPI_Aint start = at(w, w->next, 0), last = at(w, w->next, INTS - 1);
    fill_ints(values, INTS, 1);
    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    MPI_Accumulate(values, INTS, MPI_INT, w->next, start, INTS, MPI_INT, MPI_REPLACE, w->win);
    MPI_Fetch_and_op(NULL, &seen[0], MPI_INT, w->next, last, MPI_NO_OP, w->win);
    MPI_Get_accumulate(NULL, 0, MPI_INT, fetched, INTS, MPI_INT, w->next, start, INTS, MPI_INT,
                       MPI_NO_OP, w->win);
    MPI_Accumulate(&minus, 1, MPI_INT, w->next, last, 1, MPI_INT, MPI_REPLACE, w->win);
    MPI_Compare_and_swap(&w->ranks, &minus, &seen[1], MPI_INT, w->next, last, w->win);
    MPI_Win_unlock(w->next, w->win);
    meet(w);
    EXPECT_EQ(seen[0], INTS);
    expect_ints(fetched, INTS, 1);
    EXPECT_EQ(seen[1], -1);
    EXPECT_EQ(own_int(w, INTS - 1), w->ranks);
}

static void race_on_element(const struct window *w, const struct element *element, MPI_Aint cell)
{
    enum { SWAPS = 40, WIDEST = 32 };
    _Alignas(WIDEST) char written[SWAPS][WIDEST], seen[SWAPS][WIDEST] = {{0}};
    for (int i = 0; i < SWAPS; i++) {
        memset(written[i], 1 + (i + w->rank * SWAPS) % 60, WIDEST);
        MPI_Fetch_and_op(written[i], seen[i], element->type, 0, at(w, 0, cell),
                         i % 2 ? MPI_NO_OP : MPI_REPLACE, w->win);
    }
    MPI_Win_flush(0, w->win);
    for (int i = 0; i < SWAPS; i++)
        EXPECT(seen[i][element->parts[1].offset] == seen[i][0], "a torn %s", element->name);
}

/* Both halves of each value hold the same byte, so a mixture of two writes shows. */
WINDOW_CASE(pairs_and_complex_numbers_are_never_torn, 8192, char)
{
    int count;
    const struct element *elements = all_elements(&count);
    MPI_Win_lock_all(0, w->win);
    for (int i = 0; i < count; i++)
        if (elements[i].parts[1].size && elements[i].parts[0].size <= 8) /* across a cache line */
            race_on_element(w, &elements[i], 64 * (i + 1) - elements[i].parts[1].offset);
    race_on_element(w, element_of(MPI_LONG_DOUBLE_INT), 8192 - 64 - 16);
    MPI_Win_unlock_all(w->win);
}

WINDOW_CASE(ties_go_to_the_lowest_index, 4, int)
{
    int pair[] = {7, w->ranks - w->rank};
    memcpy(w->base, (int[]){7, 1000, 7, 1000}, w->bytes);
    MPI_Win_fence(0, w->win);
    MPI_Accumulate(pair, 1, MPI_2INT, 0, at(w, 0, 0), 1, MPI_2INT, MPI_MAXLOC, w->win);
    MPI_Accumulate(pair, 1, MPI_2INT, 0, at(w, 0, 2), 1, MPI_2INT, MPI_MINLOC, w->win);
    MPI_Win_fence(0, w->win);
    EXPECT_TRUE(w->rank != 0 || memcmp(w->base, (int[]){7, 1, 7, 1}, w->bytes) == 0);
}
