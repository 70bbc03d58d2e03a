/* Several threads of each rank in the library at once. The random program has threads too. */
#include <pthread.h>

#include "tests/armci/steps.h"

enum { THREADS = 2, DRAWS = 10000, LOCKINGS = 100 };

static long *counter;
static long tickets[THREADS * DRAWS];

/* Each thread's fences fall among the other's operations. */
static void draw(int thread)
{
    for (int i = 0; i < DRAWS; i++) {
        tickets[thread * DRAWS + i] = fetch_and_add(counter, 1, 0);
        thread ? ARMCI_AllFence() : ARMCI_Fence(0);
    }
}

static void increment_under_mutex(int thread)
{
    for (int i = 0; i < LOCKINGS; i++) {
        ARMCI_Lock(0, last_rank());
        ARMCI_PutValueLong(ARMCI_GetValueLong(counter, 0) + 1 + thread, counter, 0);
        ARMCI_Unlock(0, last_rank());
    }
}

static void count_with(void (*work)(int thread), long from_each_rank)
{
    void **blocks = blocks_new(sizeof *counter);
    counter = blocks[0];
    run_threads(THREADS, work);
    ARMCI_Barrier();
    EXPECT_EQ(ARMCI_GetValueLong(counter, 0), from_each_rank * test_ranks);
    blocks_free(blocks);
}

void threads_draw_tickets(void)
{
    count_with(draw, THREADS * DRAWS);
    expect_unique_tickets(tickets, THREADS * DRAWS);
}

/* Each thread keeps turning to other peers and allocations, and fences behind the others. */
static void **pair[2];

static void hop(int thread)
{
    for (int i = 0; i < DRAWS; i++) {
        const int rank = (i + thread) % test_ranks;
        ARMCI_Acc(ARMCI_ACC_LNG, &(long){1}, &(long){1}, pair[i / 2 % 2][rank], sizeof(long), rank);
        if (i % 3 == thread)
            ARMCI_AllFence();
    }
}

/* Only rank 0 has asked MPI and ARMCI for threads. */
void threads_on_one_rank(void)
{
    const char *rank = getenv(getenv("PMIX_RANK") ? "PMIX_RANK" : "PMI_RANK");
    const int level = rank && strcmp(rank, "0") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int provided;
    MPI_Init_thread(NULL, NULL, level, &provided);
    test_begin();
    EXPECT_EQ(provided == MPI_THREAD_MULTIPLE, test_rank == 0);
    EXPECT_EQ(ARMCI_Init_thread(level), 0);
    for (int i = 0; i < 2; i++)
        pair[i] = blocks_new(sizeof(long));
    if (test_rank == 0)
        run_threads(THREADS, hop);
    ARMCI_Barrier();
    EXPECT_EQ(world_sum(*MINE(long, pair[0]) + *MINE(long, pair[1])), THREADS * DRAWS);
    for (int i = 0; i < 2; i++)
        blocks_free(pair[i]);
}

void threads_share_a_mutex(void)
{
    ARMCI_Create_mutexes(1);
    count_with(increment_under_mutex, LOCKINGS * THREADS * (THREADS + 1) / 2);
    ARMCI_Destroy_mutexes();
}

enum { ALTERNATORS = 4, BLOCKS = 3 };
static void *alternated[BLOCKS][2];

/* Each put follows one to another block, and the blocks are all on this rank, so that is quick. */
static void *alternate(void *argument)
{
    const intptr_t own = (intptr_t)argument;
    for (long value = 1; value <= 100000; value++) {
        long *cell = (long *)alternated[value % BLOCKS][test_rank] + own, found;
        ARMCI_Put(&value, cell, sizeof value, test_rank);
        ARMCI_Get(cell, &found, sizeof found, test_rank);
        EXPECT_EQ(found, value);
    }
    return NULL;
}

void threads_alternate_between_blocks(void)
{
    pthread_t threads[ALTERNATORS];
    EXPECT_EQ(test_ranks, 2);
    for (int i = 0; i < BLOCKS; i++)
        ARMCI_Malloc(alternated[i], ALTERNATORS * sizeof(long));
    for (intptr_t i = 0; i < ALTERNATORS && test_rank == 0; i++)
        pthread_create(&threads[i], NULL, alternate, (void *)i);
    for (int i = 0; i < ALTERNATORS && test_rank == 0; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < BLOCKS; i++)
        ARMCI_Free(alternated[i][test_rank]);
}
