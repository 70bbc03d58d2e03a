/* What the ARMCI test programs share. */
#include "tests/armci/support.h"

void **pointers_new(void) { return test_alloc((size_t)armci_msg_nproc() * sizeof(void *)); }

void **blocks_new(size_t bytes)
{
    void **blocks = pointers_new();
    EXPECT_EQ(ARMCI_Malloc(blocks, (armci_size_t)bytes), 0);
    if (bytes)
        memset(MINE(char, blocks), 0, bytes);
    ARMCI_Barrier();
    return blocks;
}

void blocks_free(void **blocks)
{
    ARMCI_Barrier();
    EXPECT_EQ(ARMCI_Free(MINE(char, blocks)), 0);
    free(blocks);
}

int rank_at(int distance)
{
    int ranks = armci_msg_nproc();
    return (armci_msg_me() + distance % ranks + ranks) % ranks;
}

int last_rank(void) { return armci_msg_nproc() - 1; }

int world_sum(int value)
{
    int sum;
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

long fetch_and_add(long *remote, int increment, int proc)
{
    long old = -1;
    EXPECT_EQ(ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &old, remote, increment, proc), 0);
    return old;
}

void expect_unique_tickets(const long *tickets, int count)
{
    int total = count * test_ranks;
    int *drawn = test_alloc((size_t)total * sizeof *drawn);
    for (int i = 0; i < count; i++) {
        EXPECT(tickets[i] >= 0 && tickets[i] < total, "ticket %ld of %d", tickets[i], total);
        drawn[tickets[i]]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, drawn, total, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < total; i++)
        EXPECT(drawn[i] == 1, "ticket %d was drawn %d times", i, drawn[i]);
    free(drawn);
}

void fill_bytes(void *buffer, size_t bytes, uint64_t seed)
{
    for (size_t done = 0; done < bytes; done += sizeof seed) {
        uint64_t word = test_random(&seed);
        memcpy((char *)buffer + done, &word,
               bytes - done < sizeof word ? bytes - done : sizeof word);
    }
}

void expect_filled(const void *buffer, size_t bytes, uint64_t seed)
{
    void *expected = test_alloc(bytes);
    fill_bytes(expected, bytes, seed);
    expect_same(buffer, expected, bytes, "the data");
    free(expected);
}

void expect_same(const void *actual, const void *expected, size_t bytes, const char *what)
{
    if (memcmp(actual, expected, bytes) == 0)
        return;
    const unsigned char *have = actual, *want = expected;
    for (size_t i = 0; i < bytes; i++)
        EXPECT(have[i] == want[i], "byte %zu of %zu is %#x, not %#x, in %s", i, bytes, have[i],
               want[i], what);
    test_fail(__FILE__, __LINE__, "%s was still changing", what);
}

long quick_or_full(long quick, long full) { return test_setting("TEST_FULL", 0) ? full : quick; }
