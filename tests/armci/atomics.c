/* Single values, read-modify-write, and accumulates under contention. */
#include "tests/armci/numbers.h"
#include "tests/armci/steps.h"

#include <limits.h>

struct values {
    int i;
    float f;
    long l;
    double d;
};

static struct values values_of(int rank)
{
    return (struct values){INT_MIN + rank, 0.25F + (float)rank, LONG_MAX - rank, 0.1 - rank};
}

static void expect_values(struct values actual, int rank)
{
    struct values expected = values_of(rank);
    expect_same(&actual, &expected, sizeof actual, "the four values");
}

void single_values(void)
{
    void **blocks = blocks_new(2 * sizeof(struct values));
    int target = rank_at(1);
    struct values sent = values_of(test_rank), *remote = blocks[target];
    ARMCI_PutValueInt(sent.i, &remote->i, target);
    ARMCI_PutValueFloat(sent.f, &remote->f, target);
    ARMCI_PutValueLong(sent.l, &remote->l, target);
    ARMCI_PutValueDouble(sent.d, &remote->d, target);
    expect_values((struct values){ARMCI_GetValueInt(&remote->i, target),
                                  ARMCI_GetValueFloat(&remote->f, target),
                                  ARMCI_GetValueLong(&remote->l, target),
                                  ARMCI_GetValueDouble(&remote->d, target)},
                  test_rank);

    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);
    ARMCI_NbPutValueInt(sent.i, &remote[1].i, target, &handle);
    ARMCI_NbPutValueFloat(sent.f, &remote[1].f, target, NULL);
    ARMCI_NbPutValueLong(sent.l, &remote[1].l, target, &handle);
    ARMCI_NbPutValueDouble(sent.d, &remote[1].d, target, NULL);
    ARMCI_Wait(&handle);
    ARMCI_WaitAll();
    ARMCI_Barrier();
    expect_values(MINE(struct values, blocks)[0], rank_at(-1));
    expect_values(MINE(struct values, blocks)[1], rank_at(-1));
    blocks_free(blocks);
}

/* Each operation has its own width, on both sides, and a swap ignores the increment. */
void rmw_operations(void)
{
    struct cells {
        int narrow[2];
        long wide[2];
    };
    void **blocks = blocks_new(sizeof(struct cells));
    for (int distance = 0; distance <= 1; distance++) {
        int target = rank_at(distance);
        struct cells *remote = blocks[target], local = {{-1, 77}, {0xffffffffL, 77}};
        *MINE(struct cells, blocks) = (struct cells){{5, 6}, {7L << 40, 8}};
        ARMCI_Barrier();
        ARMCI_Rmw(ARMCI_SWAP, local.narrow, remote->narrow, 99, target);
        ARMCI_Rmw(ARMCI_SWAP_LONG, local.wide, remote->wide, 99, target);
        expect_same(&local, &(struct cells){{5, 77}, {7L << 40, 77}}, sizeof local, "swapped out");
        ARMCI_Rmw(ARMCI_FETCH_AND_ADD, local.narrow, remote->narrow, 3, target);
        ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, local.wide, remote->wide, 3, target);
        expect_same(&local, &(struct cells){{-1, 77}, {0xffffffffL, 77}}, sizeof local, "fetched");
        EXPECT_EQ(fetch_and_add(&remote->wide[1], -10, target), 8);
        ARMCI_Barrier();
        expect_same(MINE(void *, blocks), &(struct cells){{2, 6}, {0x100000002L, -2}}, sizeof local,
                    "the target");
    }
    blocks_free(blocks);
}

void tickets_are_unique(void)
{
    int draws = (int)test_setting("TEST_DRAWS", 200);
    long *tickets = test_alloc((size_t)draws * sizeof *tickets);
    void **blocks = blocks_new(sizeof(long));
    for (int i = 0; i < draws; i++)
        tickets[i] = fetch_and_add(blocks[0], 1, 0);
    expect_unique_tickets(tickets, draws);
    blocks_free(blocks);
    free(tickets);
}

/* Every token that is swapped in comes out exactly once. */
void swaps_lose_nothing(void)
{
    enum { SWAPS = 100 };
    long tokens[SWAPS];
    void **blocks = blocks_new(sizeof(long));
    long *cell = blocks[last_rank()];
    for (int i = 0; i < SWAPS; i++) {
        tokens[i] = test_rank * SWAPS + i;
        /* Token 0 starts out in the cell, and is replaced by the one that ends up there. */
        if (tokens[i] != 0)
            ARMCI_Rmw(ARMCI_SWAP_LONG, &tokens[i], cell, 0, last_rank());
    }
    ARMCI_Barrier();
    if (test_rank == 0)
        tokens[0] = ARMCI_GetValueLong(cell, last_rank());
    expect_unique_tickets(tokens, SWAPS);
    blocks_free(blocks);
}

struct stretch {
    int start, bytes;
};

static struct stretch stretch(int index, int room)
{
    int start = index * 7 % 64 * LARGEST_ELEMENT;
    return (struct stretch){start, index % 3 ? 64 : room - start};
}

/* The owner, its node-mates and remote ranks all add to overlapping stretches at once. */
void contended_accumulates(void)
{
    enum { BYTES = 12 * KIB, ROUNDS = 40 };
    static _Alignas(double) char terms[BYTES], expected[BYTES], scale[LARGEST_ELEMENT];
    const struct number factor = {2, 1};
    for (int type = 0; type < TYPES; type++) {
        void **blocks = blocks_new(BYTES);
        int owner = type % test_ranks;
        numbers_fill(type, terms, BYTES, test_seed());
        number_store(type, scale, factor);
        memset(expected, 0, BYTES);
        for (int i = 0; i < ROUNDS * test_ranks; i++) {
            struct stretch mine = stretch(i, BYTES);
            if (i % test_ranks == test_rank)
                ARMCI_Acc(type, scale, terms, AT(char, blocks, owner, mine.start), mine.bytes,
                          owner);
        }
        ARMCI_Barrier();
        for (int i = 0; test_rank == owner && i < ROUNDS * test_ranks; i++) {
            struct stretch any = stretch(i, BYTES);
            numbers_accumulate(type, factor, terms, expected + any.start, (size_t)any.bytes);
        }
        expect_same(MINE(char, blocks), expected, BYTES, "the sum");
        blocks_free(blocks);
    }
}

void rmw_against_accumulate(void)
{
    enum { ROUNDS = 200, CELLS = 64 };
    long ones[CELLS], scale = 1;
    for (int i = 0; i < CELLS; i++)
        ones[i] = 1;
    void **blocks = blocks_new(sizeof ones);
    for (int i = 0; i < ROUNDS; i++) {
        ARMCI_Acc(ARMCI_ACC_LNG, &scale, ones, blocks[0], sizeof ones, 0);
        fetch_and_add(AT(long, blocks, 0, CELLS - 1), 1, 0);
    }
    ARMCI_Barrier();
    EXPECT_EQ(ARMCI_GetValueLong(blocks[0], 0), ROUNDS * test_ranks);
    EXPECT_EQ(ARMCI_GetValueLong(AT(long, blocks, 0, CELLS - 1), 0), 2 * ROUNDS * test_ranks);
    blocks_free(blocks);
}
