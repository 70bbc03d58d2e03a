/* Handles that name many transfers, and many handles at once. */
#include "tests/armci/steps.h"

#include <sched.h>

static long value_of(int rank, int index) { return 1000000L * (rank + 1) + index; }

static void set_values(long *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = value_of(test_rank, i);
}

static void expect_values(const long *values, int count, int rank)
{
    for (int i = 0; i < count; i++)
        EXPECT_EQ(values[i], value_of(rank, i));
}

void idle_handles(void)
{
    armci_hdl_t handle;
    memset(&handle, 0xff, sizeof handle);
    ARMCI_INIT_HANDLE(&handle);
    EXPECT_EQ(ARMCI_Test(&handle), 0);
    EXPECT_EQ(ARMCI_Wait(&handle), 0);
    ARMCI_SET_AGGREGATE_HANDLE(&handle);
    EXPECT_EQ(ARMCI_Test(&handle), 0);
    ARMCI_UNSET_AGGREGATE_HANDLE(&handle);
    EXPECT_EQ(ARMCI_Wait(&handle), 0);
    EXPECT_EQ(ARMCI_WaitProc(rank_at(1)), 0);
    EXPECT_EQ(ARMCI_WaitAll(), 0);
}

/* The put is locally complete at once, which must not pass for the get's completion. */
void a_put_behind_a_get(void)
{
    enum { LONGS = 100, ROUNDS = 20 };
    void **blocks = blocks_new((LONGS + 1) * sizeof(long));
    set_values(MINE(long, blocks), LONGS);
    ARMCI_Barrier();
    const int peer = rank_at(1);
    for (long round = 0; round < ROUNDS; round++) {
        long received[LONGS] = {0};
        armci_hdl_t handle;
        ARMCI_INIT_HANDLE(&handle);
        ARMCI_NbGet(blocks[peer], received, sizeof received, peer, &handle);
        ARMCI_NbPut(&round, AT(long, blocks, peer, LONGS), sizeof round, peer, &handle);
        ARMCI_Wait(&handle);
        expect_values(received, LONGS, peer);
        ARMCI_Fence(peer);
    }
    blocks_free(blocks);
}

/* The handle is used again after each completion, which is sometimes through a copy of it. */
void one_handle_many_targets(void)
{
    enum { LONGS = 1500, BYTES = LONGS * sizeof(long), HALF = LONGS / 2 };
    void **blocks[] = {blocks_new(BYTES), blocks_new(BYTES)};
    long *received = test_alloc((size_t)test_ranks * BYTES);
    set_values(MINE(long, blocks[0]), LONGS);
    set_values(MINE(long, blocks[1]), LONGS);
    ARMCI_Barrier();
    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);
    for (int round = 0; round < 8; round++) {
        if (round == 2)
            ARMCI_SET_AGGREGATE_HANDLE(&handle);
        if (round == 6)
            ARMCI_UNSET_AGGREGATE_HANDLE(&handle);
        memset(received, 0, (size_t)test_ranks * BYTES);
        for (int i = 0; i < 2 * test_ranks; i++) {
            int rank = rank_at(1 + i / 2), start = i % 2 * HALF;
            ARMCI_NbGet(AT(long, blocks[i % 2], rank, start), received + rank * LONGS + start,
                        BYTES / 2, rank, &handle);
        }
        armci_hdl_t copy = handle, *used = round % 3 ? &handle : &copy;
        if (round % 2)
            ARMCI_Wait(used);
        while (round % 2 == 0 && ARMCI_Test(used) != 0)
            sched_yield();
        for (int rank = 0; rank < test_ranks; rank++)
            expect_values(received + rank * LONGS, LONGS, rank);
        EXPECT_EQ(ARMCI_Test(used), 0);
    }
    free(received);
    blocks_free(blocks[0]);
    blocks_free(blocks[1]);
}

enum { PENDING = 10000 };

/* Transfer i is on handles[i * step]: a step of 0 puts them all on one. */
static void many_pending(armci_hdl_t *handles, int step)
{
    static long values[PENDING];
    void **blocks = blocks_new(sizeof values);
    int target = rank_at(1);
    set_values(values, PENDING);
    for (int action = 0; action < 2; action++) {
        for (int i = 0; i < PENDING; i++) {
            long *remote = AT(long, blocks, target, i);
            armci_hdl_t *handle = handles ? &handles[i * step] : NULL;
            if (action == 0)
                ARMCI_NbPut(&values[i], remote, sizeof(long), target, handle);
            else
                ARMCI_NbGet(remote, &values[i], sizeof(long), target, handle);
        }
        for (int i = (PENDING - 1) * step; handles && i >= 0; i--)
            ARMCI_Wait(&handles[i]);
        if (!handles)
            ARMCI_WaitAll();
        expect_values(values, PENDING, test_rank);
        memset(values, 0, sizeof values);
        ARMCI_Barrier();
        expect_values(MINE(long, blocks), PENDING, rank_at(-1));
    }
    blocks_free(blocks);
}

void ten_thousand_pending(void)
{
    static armci_hdl_t handles[PENDING];
    for (int i = 0; i < PENDING; i++)
        ARMCI_INIT_HANDLE(&handles[i]);
    many_pending(handles, 1);
    ARMCI_SET_AGGREGATE_HANDLE(handles);
    many_pending(handles, 0);
    many_pending(NULL, 0);
}

/* A handle owns nothing, so its memory can go while the transfer is under way. */
void dropped_handles(void)
{
    enum { LONGS = 100 };
    long values[LONGS];
    void **blocks = blocks_new(sizeof values);
    set_values(values, LONGS);
    for (int i = 0; i < LONGS; i++) {
        armci_hdl_t *handle = test_alloc(sizeof *handle);
        ARMCI_INIT_HANDLE(handle);
        if (i % 2)
            ARMCI_SET_AGGREGATE_HANDLE(handle);
        ARMCI_NbPut(&values[i], AT(long, blocks, rank_at(1), i), sizeof(long), rank_at(1), handle);
        explicit_bzero(handle, sizeof *handle);
        free(handle);
    }
    ARMCI_Barrier();
    expect_values(MINE(long, blocks), LONGS, rank_at(-1));
    blocks_free(blocks);
}

/* The last rank keeps out of the library until rank 0's calls have returned. With no progress
 * thread, a call that waited for its target would hang, and a finished get is impossible. */
void calls_return_before_target_answers(void)
{
    enum { LONGS = 64 };
    long received[LONGS] = {0}, sent[LONGS];
    void **blocks = blocks_new(2 * sizeof sent);
    set_values(MINE(long, blocks), LONGS);
    set_values(sent, LONGS);
    ARMCI_Barrier();
    MPI_Barrier(MPI_COMM_WORLD);
    armci_hdl_t get, put;
    ARMCI_INIT_HANDLE(&get);
    ARMCI_INIT_HANDLE(&put);
    if (test_rank == 0) {
        ARMCI_NbGet(blocks[last_rank()], received, sizeof received, last_rank(), &get);
        ARMCI_NbPut(sent, AT(long, blocks, last_rank(), LONGS), sizeof sent, last_rank(), &put);
        EXPECT_EQ(ARMCI_Test(&get), 1);
    }
    MPI_Barrier(MPI_COMM_WORLD);

    /* From here on, ARMCIX_Progress is all that serves rank 0. */
    MPI_Request done;
    if (test_rank == 0) {
        ARMCI_Wait(&get);
        ARMCI_Wait(&put);
        ARMCI_Fence(last_rank());
        expect_values(received, LONGS, last_rank());
    }
    MPI_Ibarrier(MPI_COMM_WORLD, &done);
    for (int over = 0; !over; MPI_Test(&done, &over, MPI_STATUS_IGNORE))
        ARMCIX_Progress();
    if (test_rank == last_rank())
        expect_values(MINE(long, blocks) + LONGS, LONGS, 0);
    blocks_free(blocks);
}
