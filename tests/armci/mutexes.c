/* Mutexes: exclusion, fairness, uneven counts, independent sets and trylock. */
#include "tests/armci/steps.h"

#include <sched.h>
#include <stdio.h>

enum { ROUNDS = 10 };

/* Not atomic, and not fenced: only the mutex and its unlock keep this from losing updates. */
static void increment(long *cell, int owner)
{
    long value = ARMCI_GetValueLong(cell, owner);
    sched_yield();
    ARMCI_PutValueLong(value + 1, cell, owner);
}

/* Even ranks host none, unless they come last. */
static int hosted_by(int rank) { return rank % 2 || rank == last_rank() ? rank % 3 + 1 : 0; }

void mutexes_exclude(void)
{
    void **blocks = blocks_new(3 * sizeof(long));
    EXPECT_EQ(ARMCI_Create_mutexes(hosted_by(test_rank)), 0);
    for (int i = 0; i < ROUNDS * test_ranks; i++) {
        /* The data is on another rank than its mutex, so an unlock must fence everyone. */
        int host = i % test_ranks, owner = (host + 1) % test_ranks;
        for (int mutex = 0; mutex < hosted_by(host); mutex++) {
            ARMCI_Lock(mutex, host);
            increment(AT(long, blocks, owner, mutex), owner);
            ARMCI_Unlock(mutex, host);
        }
    }
    ARMCI_Barrier();
    for (int mutex = 0; mutex < hosted_by(rank_at(-1)); mutex++)
        EXPECT_EQ(MINE(long, blocks)[mutex], ROUNDS * test_ranks);
    EXPECT_EQ(ARMCI_Destroy_mutexes(), 0);

    EXPECT_EQ(ARMCI_Create_mutexes(0), 0);
    EXPECT_EQ(ARMCI_Destroy_mutexes(), 0);
    blocks_free(blocks);
}

/* Each rank holds two mutexes of rank 0 and one of its neighbour while all the others do too. */
void mutexes_are_independent(void)
{
    ARMCI_Create_mutexes(test_rank == 0 ? 2 * test_ranks + 1 : 1);
    ARMCI_Lock(2 * test_rank + 1, 0);
    ARMCI_Lock(2 * test_rank + 2, 0);
    ARMCI_Lock(0, rank_at(1));
    EXPECT_EQ(world_sum(1), test_ranks);
    ARMCI_Unlock(2 * test_rank + 1, 0);
    ARMCI_Unlock(0, rank_at(1));
    ARMCI_Unlock(2 * test_rank + 2, 0);
    ARMCI_Barrier();
    ARMCI_Destroy_mutexes();
}

static void serve_for(int milliseconds)
{
    for (int i = 0, any; i < milliseconds; i++) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &any, MPI_STATUS_IGNORE);
        ARMCIX_Progress();
        sleep_milliseconds(1);
    }
}

/* Rank 0 holds the mutex while the others ask for it `gap` apart, highest rank first. Then it
 * lets go and asks again at once, which puts it last. */
static bool served_in_order(int gap)
{
    void **blocks = blocks_new(sizeof(long));
    if (test_rank == 0) {
        ARMCI_Lock(0, 0);
        MPI_Send(NULL, 0, MPI_INT, last_rank(), 0, MPI_COMM_WORLD);
    }
    MPI_Recv(NULL, 0, MPI_INT, rank_at(1), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    serve_for(gap);
    if (test_rank == 0)
        ARMCI_Unlock(0, 0);
    else
        MPI_Send(NULL, 0, MPI_INT, test_rank - 1, 0, MPI_COMM_WORLD);
    ARMCI_Lock(0, 0);
    long turn = fetch_and_add(blocks[0], 1, 0);
    ARMCI_Unlock(0, 0);
    blocks_free(blocks);
    return world_sum(turn != last_rank() - test_rank) == 0;
}

/* A program cannot see that a request has arrived. A rank that is slow to ask spoils one
 * attempt, but an unfair mutex spoils them however long the gap. */
void mutexes_are_fair(void)
{
    if (test_ranks == 1)
        return;
    ARMCI_Create_mutexes(1);
    for (int gap = 8; !served_in_order(gap); gap *= 5)
        EXPECT(gap < 1000, "requests made %d ms apart were served out of order", gap);
    ARMCI_Destroy_mutexes();
}

/* Ranks of one parity share a set, in a group whose order differs from the world's. */
void mutex_sets_on_groups(void)
{
    ARMCI_Group world, half;
    int size;
    ARMCI_Group_get_world(&world);
    ARMCIX_Group_split(&world, test_rank % 2, -test_rank, &half);
    ARMCI_Group_size(&half, &size);
    int host = ARMCI_Absolute_id(&half, 0);
    void **blocks = blocks_new(sizeof(long));
    armcix_mutex_hdl_t outer = ARMCIX_Create_mutexes_hdl(test_rank == host ? 2 : 0, &half);
    armcix_mutex_hdl_t inner = ARMCIX_Create_mutexes_hdl(2, &half);
    for (int i = 0; i < 2 * ROUNDS; i++) {
        if (i % 2)
            ARMCIX_Lock_hdl(outer, 1, host);
        while (i % 2 == 0 && ARMCIX_Trylock_hdl(outer, 1, host) != 0)
            sched_yield();
        EXPECT_EQ(ARMCIX_Trylock_hdl(inner, 1, host), 0);
        ARMCIX_Unlock_hdl(inner, 1, host);
        increment(blocks[host], host);
        ARMCIX_Unlock_hdl(outer, 1, host);
    }
    ARMCI_Barrier();
    EXPECT_EQ(ARMCI_GetValueLong(blocks[host], host), 2 * ROUNDS * size);
    EXPECT_EQ(ARMCIX_Destroy_mutexes_hdl(outer), 0);
    EXPECT_EQ(ARMCIX_Destroy_mutexes_hdl(inner), 0);
    blocks_free(blocks);
    ARMCI_Group_free(&half);
}

void trylock_has_one_winner(void)
{
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    armcix_mutex_hdl_t set = ARMCIX_Create_mutexes_hdl(1, &world);
    for (int host = 0; host < test_ranks; host++) {
        int refused = ARMCIX_Trylock_hdl(set, 0, host);
        EXPECT_EQ(world_sum(refused), test_ranks - 1);
        if (!refused)
            ARMCIX_Unlock_hdl(set, 0, host);
        /* A refusal must leave no place in the queue behind. */
        ARMCIX_Lock_hdl(set, 0, host);
        ARMCIX_Unlock_hdl(set, 0, host);
        ARMCI_Barrier();
    }
    ARMCIX_Destroy_mutexes_hdl(set);
}

/* Ends the job, at the first mutex past the limit. */
void hold_too_many_mutexes(void)
{
    enum { LIMIT = 16384 };
    ARMCI_Create_mutexes(LIMIT + 1);
    for (int mutex = 0; test_rank == 0 && mutex < LIMIT; mutex++)
        ARMCI_Lock(mutex, 0);
    if (test_rank == 0) {
        fputs("holding the most\n", stderr);
        ARMCI_Lock(LIMIT, 0);
    }
    ARMCI_Barrier();
}
