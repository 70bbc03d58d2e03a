/* A program that uses libarmci and MPI windows together has one engine. */
#include <armci.h>

#include "tests/shim/support.h"

static void use_window(const struct window *w, int round)
{
    MPI_Win_lock_all(0, w->win);
    EXPECT_EQ(take_ticket(w, w->next, 0), round);
    MPI_Win_unlock_all(w->win);
}

/* The window is made before ARMCI starts, and is still used after it has finished. */
CASE(one_engine_serves_both)
{
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
    ARMCI_Init();
    void *blocks[test_ranks];
    EXPECT_EQ(ARMCI_Malloc(blocks, sizeof(int)), 0);
    for (int round = 0; round < 10; round++) {
        ARMCI_Put(&round, blocks[w.next], sizeof round, w.next);
        use_window(&w, round);
        ARMCI_Barrier();
        EXPECT_EQ(*(int *)blocks[w.rank], round);
        ARMCI_Barrier();
    }
    EXPECT_EQ(count_progress_threads(), 1);
    ARMCI_Free(blocks[w.rank]);
    ARMCI_Finalize();
    use_window(&w, 10);
    window_close(&w);
}
