/* The order of blocking calls, and what fences and notifications promise. */
#include "tests/armci/steps.h"

enum { LONGS = 6000, ROUNDS = 6 };

static long buffer[LONGS];

static void set_all(long value)
{
    for (int i = 0; i < LONGS; i++)
        buffer[i] = value;
}

/* Backwards, because the last element is the likeliest to be late. */
static void expect_all(const long *values, long value)
{
    for (int i = LONGS - 1; i >= 0; i--)
        EXPECT(values[i] == value, "element %d is %ld, not %ld", i, values[i], value);
}

/* Small calls follow large ones of another kind to the same place, with no fence anywhere. */
void blocking_calls_keep_order(void)
{
    void **blocks = blocks_new(sizeof buffer);
    int target = rank_at(1), stride = 2 * sizeof(long), count[] = {sizeof(long), LONGS / 2};
    long *remote = blocks[target], *tail = remote + LONGS - 1, one = 1;
    for (long round = 10; round < 10 + ROUNDS; round++) {
        set_all(round);
        ARMCI_Put(buffer, remote, sizeof buffer, target);
        ARMCI_Acc(ARMCI_ACC_LNG, &one, &one, tail, sizeof one, target);
        EXPECT_EQ(fetch_and_add(tail, 1, target), round + 1);

        ARMCI_AccS(ARMCI_ACC_LNG, &one, buffer, &stride, remote + 1, &stride, count, 1, target);
        ARMCI_PutValueLong(-round, tail, target);
        EXPECT_EQ(ARMCI_GetValueLong(tail, target), -round);
        EXPECT_EQ(ARMCI_GetValueLong(tail - 2, target), 2 * round);

        ARMCI_PutS(buffer, &stride, remote + 1, &stride, count, 1, target);
        ARMCI_Acc(ARMCI_ACC_LNG, &one, buffer, remote, sizeof buffer, target);
        ARMCI_Get(remote, buffer, sizeof buffer, target);
        expect_all(buffer, 2 * round);

        for (long value = 0; value <= round; value++)
            ARMCI_PutValueLong(value, tail, target);
        EXPECT_EQ(ARMCI_GetValueLong(tail, target), round);
    }
    blocks_free(blocks);
}

static void fence_somehow(int way, int target)
{
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    if (way == 0)
        ARMCI_Fence(target);
    else if (way == 1)
        ARMCI_AllFence();
    else
        ARMCI_GroupFence(&world);
}

/* The word that the data has landed goes by plain MPI, to the owner or to a third rank. */
void fences_complete_remotely(void)
{
    void **blocks = blocks_new(sizeof buffer);
    int target = rank_at(1);
    long one = 1;
    for (int round = 1; round <= 2 * ROUNDS; round++) {
        set_all(round % 4 < 2 ? round : 1);
        if (round % 4 == 0)
            ARMCI_Put(buffer, blocks[target], sizeof buffer, target);
        else if (round % 4 == 1)
            ARMCI_NbPut(buffer, blocks[target], sizeof buffer, target, NULL);
        else
            ARMCI_Acc(ARMCI_ACC_LNG, &one, buffer, blocks[target], sizeof buffer, target);
        fence_somehow(round % 3, target);

        int witness = round <= ROUNDS ? 1 : 2, owner = rank_at(1 - witness);
        MPI_Sendrecv(NULL, 0, MPI_INT, rank_at(witness), 0, NULL, 0, MPI_INT, rank_at(-witness), 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (owner == test_rank) {
            ARMCI_Access_begin(blocks[owner]);
            expect_all(blocks[owner], round);
            ARMCI_Access_end(blocks[owner]);
        } else {
            EXPECT_EQ(ARMCI_GetValueLong(AT(long, blocks, owner, LONGS - 1), owner), round);
        }
        ARMCI_WaitAll();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    blocks_free(blocks);
}

/* A message barrier is all that stands between an owner's stores and another rank's get. */
void barriers_publish_stores(void)
{
    void **blocks = blocks_new(sizeof(long));
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    for (long round = 1; round <= ROUNDS; round++) {
        *MINE(long, blocks) = round;
        round % 2 ? armci_msg_barrier() : armci_msg_group_barrier(&world);
        EXPECT_EQ(ARMCI_GetValueLong(blocks[rank_at(1)], rank_at(1)), round);
        round % 2 ? parmci_msg_group_barrier(&world) : parmci_msg_barrier();
    }
    blocks_free(blocks);
}

/* Global Arrays copies from a group's array to a wider one with puts, fences for the members alone,
 * and a barrier of the group. Here each rank is such a group, so every target is outside it. */
void barriers_complete_transfers(void)
{
    void **blocks = blocks_new(sizeof(long));
    ARMCI_Group alone;
    ARMCI_Group_create(1, &(int){test_rank}, &alone);
    for (long round = 1; round <= ROUNDS; round++) {
        ARMCI_PutValueLong(round, blocks[rank_at(1)], rank_at(1));
        round % 2 ? armci_msg_group_barrier(&alone) : armci_msg_barrier();
        MPI_Barrier(MPI_COMM_WORLD);
        ARMCI_Access_begin(blocks[test_rank]);
        EXPECT_EQ(*MINE(long, blocks), round);
        ARMCI_Access_end(blocks[test_rank]);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    ARMCI_Group_free(&alone);
    blocks_free(blocks);
}

void notifications(void)
{
    void **blocks = blocks_new(ROUNDS * sizeof buffer);
    int target = rank_at(1);
    for (int round = 0; round < ROUNDS; round++) {
        set_all(round + 1);
        ARMCI_Put(buffer, AT(long, blocks, target, round *LONGS), sizeof buffer, target);
        EXPECT_EQ(armci_notify(target), round + 1);
        /* Several can be outstanding, and are then taken one at a time. */
        for (int old = round - 2; round % 3 == 2 && old <= round; old++) {
            int number = 0;
            EXPECT_EQ(armci_notify_wait(rank_at(-1), &number), old + 1);
            EXPECT_EQ(number, old + 1);
            expect_all(MINE(long, blocks) + old * LONGS, old + 1);
        }
    }
    blocks_free(blocks);
}

/* Sends `value` in every element, and then in the flag, by each of the three calls in turn. */
static void put_with_flag(void **data, void **flags, int value, int target)
{
    int stride = sizeof buffer / 4, count[] = {stride, 4};
    set_all(value);
    if (value % 3 == 0)
        ARMCI_Put_flag(buffer, data[target], sizeof buffer, flags[target], value, target);
    else
        (value % 3 == 1 ? ARMCI_PutS_flag : ARMCI_PutS_flag_dir)(
            buffer, &stride, data[target], &stride, count, 1, flags[target], value, target);
}

void flags_after_barrier(void)
{
    void **data = blocks_new(sizeof buffer), **flags = blocks_new(sizeof(int));
    for (int value = 1; value <= 3; value++) {
        put_with_flag(data, flags, value, rank_at(1));
        ARMCI_Barrier();
        EXPECT_EQ(*MINE(int, flags), value);
        expect_all(MINE(long, data), value);
        ARMCI_Barrier();
    }
    blocks_free(data);
    blocks_free(flags);
}

/* Once it has sent, no rank calls the library or MPI until its own flag is up. */
static void spin_on_flags(long data_bytes)
{
    void **data = blocks_new(data_bytes), **flags = blocks_new(sizeof(int));
    int *flag = MINE(int, flags);
    const long *received = MINE(long, data);
    for (int value = 1; value <= ROUNDS; value++) {
        put_with_flag(data, flags, value, rank_at(1));
        while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) != value)
            continue;
        expect_all(received, value);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    blocks_free(data);
    blocks_free(flags);
}

void flags_seen_by_spinning(void) { spin_on_flags(sizeof buffer); }

/* With a small arena, only the flags are in shared memory. */
void flags_follow_private_data(void) { spin_on_flags(8 * MIB); }
