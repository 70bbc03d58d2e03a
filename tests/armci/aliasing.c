/* Calls whose output lies over their input. Each must act as if it had read everything first. */
#include "tests/armci/steps.h"
#include "tests/armci/transfer.h"

/* The caller, or a rank whose memory it can also load and store. No two callers get the same. */
static int mate_at(int distance)
{
    const int size = armci_domain_nprocs(ARMCI_DOMAIN_SMP, -1), place = test_rank % size;
    return test_rank - place + (place + distance) % size;
}

/* Long enough for several stripe locks, and for the native back end to scale it in two parts. */
void scale_inside_the_destination(void)
{
    enum { LONGS = 3 * MIB / 2 / sizeof(long) };
    void **blocks = blocks_new(LONGS * sizeof(long));
    long *ones = test_alloc(LONGS * sizeof *ones), *own = MINE(long, blocks);
    for (int i = 0; i < LONGS; i++)
        ones[i] = 1;
    for (enum form form = 0; form < FORMS; form++) {
        const int half = LONGS / 2 * sizeof(long);
        void *from[] = {ones, ones + LONGS / 2}, *to[] = {own, own + LONGS / 2};
        armci_giov_t halves[] = {{from, to, half, 1}, {from + 1, to + 1, half, 1}};
        int stride = half, count[] = {half, 2};
        memset(own, 0, LONGS * sizeof *own);
        *own = 3;
        ARMCI_Barrier();
        if (form == CONTIGUOUS)
            ARMCI_Acc(ARMCI_ACC_LNG, own, ones, own, 2 * half, test_rank);
        else if (form == STRIDED)
            ARMCI_AccS(ARMCI_ACC_LNG, own, ones, &stride, own, &stride, count, 1, test_rank);
        else
            ARMCI_AccV(ARMCI_ACC_LNG, own, halves, 2, test_rank);
        ARMCI_Barrier();
        for (int i = 0; i < LONGS; i++)
            EXPECT(own[i] == (i ? 3 : 6), "form %d: element %d is %ld", form, i, own[i]);
    }
    free(ones);
    blocks_free(blocks);
}

/* Random transfers with both sides in one small block, where they nearly always overlap. */
void sides_that_overlap(void)
{
    enum { ROOM = 4 * KIB, TRIALS = 300 };
    static char expected[ROOM];
    void **blocks = blocks_new(ROOM);
    uint64_t state = test_seed() + test_rank;
    for (int i = 0; i < TRIALS; i++) {
        const int rank = mate_at(2 * i / TRIALS);
        char *block = blocks[rank];
        struct transfer t = {.action = i % ACTIONS, .form = i / ACTIONS % FORMS};
        t.type = test_between(&state, 0, TYPES - 1);
        t.levels = t.form == CONTIGUOUS ? 0 : test_between(&state, 0, 3);
        transfer_randomize(&t, &state, part_bytes(t.type), ROOM >> test_between(&state, 0, 3));
        if (i == TRIALS / 2)
            ARMCI_Barrier();
        ARMCI_Access_begin(block);
        numbers_fill(t.type, block, ROOM, test_random(&state));
        memcpy(expected, block, ROOM);
        ARMCI_Access_end(block);
        transfer_apply_in_place(&t, expected, ROOM);

        struct ticket ticket = {test_between(&state, 0, STYLES - 1), rank, {{0}}};
        transfer_start(&t, block, block, &ticket);
        transfer_finish(&ticket);
        ARMCI_Fence(rank);
        expect_same(block, expected, ROOM, "a block that was both source and destination");
    }
    blocks_free(blocks);
}

/* A list of remote addresses is replaced, back to front, by what they point at. */
void a_gather_over_its_own_pointers(void)
{
    enum { LONGS = 5000 };
    static void *from[LONGS], *to[LONGS];
    void **blocks = blocks_new(LONGS * sizeof(long));
    const int target = rank_at(1);
    for (int i = 0; i < LONGS; i++) {
        MINE(long, blocks)[i] = i;
        from[i] = AT(long, blocks, target, i);
        to[i] = &from[LONGS - 1 - i];
    }
    ARMCI_Barrier();
    ARMCI_GetV(&(armci_giov_t){from, to, sizeof(long), LONGS}, 1, target);
    for (int i = 0; i < LONGS; i++)
        EXPECT_EQ((intptr_t)from[i], LONGS - 1 - i);
    blocks_free(blocks);
}

/* In each, the first segment or row clears what describes the second. */
void transfers_over_their_own_descriptors(void)
{
    void **blocks = blocks_new(4 * sizeof(armci_giov_t));
    const int target = rank_at(1);
    long got = 0, *last = AT(long, blocks, target, 2 * sizeof(armci_giov_t) / sizeof(long));
    ARMCI_PutValueLong(7, last, target);

    armci_giov_t gets[2];
    void *from[] = {blocks[target], last}, *to[] = {&gets[1], &got};
    gets[0] = (armci_giov_t){from, to, sizeof *gets, 1};
    gets[1] = (armci_giov_t){from + 1, to + 1, sizeof got, 1};
    ARMCI_GetV(gets, 2, target);
    EXPECT_EQ(gets[1].bytes, 0);
    EXPECT_EQ(got, 7);

    struct {
        int count[2], strides[2];
        long second[2];
    } patch = {{2 * sizeof(long), 2}, {2 * sizeof(armci_giov_t), 2 * sizeof(long)}, {0}};
    ARMCI_GetS(blocks[target], patch.strides, &patch, patch.strides + 1, patch.count, 1, target);
    EXPECT_EQ(patch.count[1], 0);
    EXPECT_EQ(patch.second[0], 7);
    ARMCI_Barrier();

    armci_giov_t *puts = MINE(armci_giov_t, blocks), zeros = {0};
    void *values[] = {&zeros, &(long){8}}, *places[] = {&puts[1], &puts[3]};
    puts[0] = (armci_giov_t){values, places, sizeof zeros, 1};
    puts[1] = (armci_giov_t){values + 1, places + 1, sizeof(long), 1};
    ARMCI_PutV(puts, 2, test_rank);
    EXPECT_EQ(ARMCI_GetValueLong(&puts[3], test_rank), 8);
    blocks_free(blocks);
}

/* The old value is stored last, so it is what the word holds afterwards. */
void rmw_into_its_own_word(void)
{
    void **blocks = blocks_new(sizeof(long));
    long *own = MINE(long, blocks);
    ARMCI_PutValueLong(5, own, test_rank);
    ARMCI_Fence(test_rank);
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, own, own, 2, test_rank);
    EXPECT_EQ(*own, 5);
    blocks_free(blocks);
}

void packing_in_place(void)
{
    enum { ROWS = 9, RUN = 100, STRIDE = 104 };
    char patch[ROWS * STRIDE], original[sizeof patch];
    int stride = STRIDE, count[] = {RUN, ROWS};
    fill_bytes(original, sizeof original, 1);
    memcpy(patch, original, sizeof patch);
    armci_write_strided(patch, 1, &stride, count, patch);
    for (int row = 0; row < ROWS; row++)
        expect_same(patch + row * RUN, original + row * STRIDE, RUN, "a packed row");
    armci_read_strided(patch, 1, &stride, count, patch);
    for (int row = 0; row < ROWS; row++)
        expect_same(patch + row * STRIDE, original + row * STRIDE, RUN, "an unpacked row");
}
