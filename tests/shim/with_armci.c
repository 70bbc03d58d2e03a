/* A program that uses libarmci and MPI windows together has one engine. */
#include <armci.h>
#include <pthread.h>
#include <stdatomic.h>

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

static void *raise_flag_later(void *flag)
{
    sleep_milliseconds(100);
    ARMCI_PutValueInt(1, flag, 1);
    ARMCI_Fence(1);
    return NULL;
}

/* Rank 1 opens its epoch only once a second thread of rank 0's has reached it through ARMCI. */
static void put_before_the_target_opens(const struct window *w, void *flag, int by_fence)
{
    const int value = 5 + by_fence;
    MPI_Group other = group_of(w, w->next);
    pthread_t thread;
    if (w->rank == 0)
        pthread_create(&thread, NULL, raise_flag_later, flag);
    while (w->rank == 1 && !atomic_exchange((atomic_int *)flag, 0))
        sleep_milliseconds(1);
    EXPECT_TRUE(own_int(w, 0) != value);
    if (by_fence) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
        put_int(w, &value, w->next, 0);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    } else {
        MPI_Win_post(other, 0, w->win);
        MPI_Win_start(other, 0, w->win);
        put_int(w, &value, w->next, 0);
        MPI_Win_complete(w->win);
        MPI_Win_wait(w->win);
    }
    EXPECT_EQ(own_int(w, 0), value);
    if (w->rank == 0)
        pthread_join(thread, NULL);
    MPI_Group_free(&other);
}

CASE(an_epoch_holds_up_no_thread_that_was_allowed_after_its_window)
{
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
    ARMCI_Init_thread(MPI_THREAD_MULTIPLE);
    void *flags[2];
    EXPECT_EQ(ARMCI_Malloc(flags, sizeof(int)), 0);
    *(int *)flags[w.rank] = 0;
    for (int by_fence = 0; by_fence < 2; by_fence++) {
        ARMCI_Barrier();
        put_before_the_target_opens(&w, flags[1], by_fence);
    }
    ARMCI_Free(flags[w.rank]);
    ARMCI_Finalize();
    window_close(&w);
}
