/* Dynamic windows, with regions that come and go. */
#include "tests/shim/support.h"

/* Tells the previous rank an address, and returns the next rank's. */
static MPI_Aint trade_address(const struct window *w, const void *mine)
{
    MPI_Aint address;
    MPI_Get_address(mine, &address);
    MPI_Sendrecv_replace(&address, 1, MPI_AINT, w->previous, 0, w->next, 0, w->comm,
                         MPI_STATUS_IGNORE);
    return address;
}

CASE(a_thousand_regions)
{
    enum { REGIONS = 1000 };
    static int memory[REGIONS][2], values[REGIONS];
    struct window w = window_open(DYNAMIC, MPI_COMM_WORLD, 1, 1);
    for (int i = 0; i < REGIONS; i++)
        MPI_Win_attach(w.win, memory[i * 7 % REGIONS], sizeof(int));
    MPI_Aint theirs = trade_address(&w, memory);
    fill_ints(values, REGIONS, w.rank);

    /* The second pass follows the detaching of every other region. */
    for (int step = 1; step <= 2; step++) {
        MPI_Win_fence(0, w.win);
        for (int i = 0; i < REGIONS; i += step)
            MPI_Accumulate(&values[i], 1, MPI_INT, w.next, theirs + i * (MPI_Aint)sizeof *memory, 1,
                           MPI_INT, MPI_SUM, w.win);
        MPI_Win_fence(0, w.win);
        for (int i = 2 - step; i < REGIONS; i += 2) {
            EXPECT_EQ(memory[i][0], step * (w.previous + i));
            EXPECT_EQ(memory[i][1], 0);
            MPI_Win_detach(w.win, memory[i]);
        }
    }
    window_close(&w);
}

/* An origin that remembers the old extent of a region would refuse the later puts. */
CASE(regions_are_attached_and_resized_during_an_epoch)
{
    enum { INTS = 4096 };
    static int values[INTS], ordinary[INTS];
    int *allocated;
    MPI_Alloc_mem(sizeof values, MPI_INFO_NULL, &allocated);
    struct window w = window_open(DYNAMIC, MPI_COMM_WORLD, 1, 1);
    MPI_Win_lock_all(0, w.win);
    for (int round = 0; round < 8; round++) {
        int *region = round % 2 ? allocated : ordinary, count = INTS >> 3 * (3 - round / 2);
        MPI_Win_attach(w.win, region, count * (MPI_Aint)sizeof(int));
        fill_ints(values, count, round + w.rank);
        MPI_Put(values, count, MPI_INT, w.next, trade_address(&w, region), count, MPI_INT, w.win);
        MPI_Win_flush(w.next, w.win);
        meet(&w);
        expect_ints(region, count, round + w.previous);
        MPI_Win_detach(w.win, region);
    }
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    MPI_Free_mem(allocated);
}

CASE(one_operation_spans_adjacent_regions)
{
    int memory[20] = {0}, values[20], fetched[20];
    struct window w = window_open(DYNAMIC, MPI_COMM_WORLD, 1, 1);
    MPI_Win_attach(w.win, memory + 10, sizeof memory / 2);
    MPI_Win_attach(w.win, memory, sizeof memory / 2);
    MPI_Aint theirs = trade_address(&w, memory);
    fill_ints(values, 20, w.rank);
    MPI_Win_fence(0, w.win);
    MPI_Put(values, 20, MPI_INT, w.next, theirs, 20, MPI_INT, w.win);
    MPI_Win_fence(0, w.win);
    MPI_Get(fetched, 20, MPI_INT, w.next, theirs, 20, MPI_INT, w.win);
    MPI_Win_fence(0, w.win);
    expect_ints(memory, 20, w.previous);
    expect_ints(fetched, 20, w.rank);
    window_close(&w);
}

/* Only the places that a type names have to be attached, and not what lies between them. */
CASE(one_type_of_absolute_addresses_reaches_distant_regions)
{
    int on_stack = 0, values[] = {1, 2};
    struct window w = window_open(DYNAMIC, MPI_COMM_WORLD, 1, sizeof(int));
    MPI_Win_attach(w.win, &on_stack, sizeof on_stack);
    MPI_Aint addresses[] = {trade_address(&w, &on_stack), at(&w, w.next, 0)};
    MPI_Datatype both;
    MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &both);
    MPI_Win_fence(0, w.win);
    MPI_Put(values, 2, MPI_INT, w.next, 0, 1, committed(both), w.win);
    MPI_Win_fence(0, w.win);
    EXPECT_EQ(on_stack, 1);
    EXPECT_EQ(own_int(&w, 0), 2);
    MPI_Type_free(&both);
    window_close(&w);
}
