/* What only a vector call can say: repeats, mixed lengths, and several allocations at once. */
#include "tests/armci/steps.h"

/* As Global Arrays scatters: one element to a segment, most of them many times over. There
 * are more segments than the library takes in one piece. */
void vector_duplicates(void)
{
    enum { SEGMENTS = 4200, PUT_SEGMENTS = 200, CELLS = 7 };
    static double values[SEGMENTS];
    static void *locals[SEGMENTS], *remotes[SEGMENTS];
    double sums[CELLS] = {0}, scale = 0.5;
    void **blocks = blocks_new(sizeof sums);
    uint64_t state = test_seed();
    for (int i = 0; i < SEGMENTS; i++) {
        int cell = test_between(&state, 0, CELLS - 1);
        values[i] = i;
        sums[cell] += scale * i * test_ranks;
        locals[i] = &values[i];
        remotes[i] = AT(double, blocks, last_rank(), cell);
    }
    armci_giov_t out = {locals, remotes, sizeof(double), SEGMENTS};
    ARMCI_AccV(ARMCI_ACC_DBL, &scale, &out, 1, last_rank());
    ARMCI_Barrier();
    if (test_rank == last_rank())
        expect_same(MINE(double, blocks), sums, sizeof sums, "the sums");

    ARMCI_GetV(&(armci_giov_t){remotes, locals, sizeof(double), SEGMENTS}, 1, last_rank());
    for (int i = 0; i < SEGMENTS; i++)
        EXPECT_EQ(values[i], sums[(double *)remotes[i] - (double *)blocks[last_rank()]]);
    ARMCI_Barrier();

    /* Repeats in a put agree with each other here, so any winner is right. */
    for (int i = 0; i < SEGMENTS; i++)
        values[i] = -values[i];
    out.ptr_array_len = PUT_SEGMENTS;
    if (test_rank == 0)
        ARMCI_PutV(&out, 1, last_rank());
    ARMCI_Barrier();
    for (int cell = 0; test_rank == last_rank() && cell < CELLS; cell++)
        EXPECT_EQ(MINE(double, blocks)[cell], -sums[cell]);
    blocks_free(blocks);
}

enum { ALLOCATIONS = 3, VECTORS = 4, LENGTH = 5, SLOT = 8, SLOTS = VECTORS * LENGTH };

/* Vector v has segments of v + 1 ints. Successive slots lie in different allocations. */
static int *slot_at(void **blocks[], int rank, int slot)
{
    return AT(int, blocks[slot % ALLOCATIONS], rank, (SLOTS - 1 - slot) * SLOT);
}

static void expect_slot(const int *actual, int slot, int origin, int times)
{
    for (int i = 0; i < SLOT; i++)
        EXPECT_EQ(actual[i], i <= slot / LENGTH ? times * (1000 * origin + SLOT * slot + i) : 0);
}

void vector_across_allocations(void)
{
    int sent[SLOTS][SLOT], received[SLOTS][SLOT] = {{0}}, target = rank_at(1), scale = 2;
    void **blocks[ALLOCATIONS], *sources[SLOTS], *remotes[SLOTS], *results[SLOTS];
    armci_giov_t out[VECTORS], back[VECTORS];
    for (int i = 0; i < ALLOCATIONS; i++)
        blocks[i] = blocks_new(sizeof sent);
    for (int slot = 0; slot < SLOTS; slot++) {
        for (int i = 0; i < SLOT; i++)
            sent[slot][i] = 1000 * test_rank + SLOT * slot + i;
        sources[slot] = sent[slot];
        remotes[slot] = slot_at(blocks, target, slot);
        results[slot] = received[slot];
    }
    for (int v = 0; v < VECTORS; v++) {
        int first = v * LENGTH, bytes = (v + 1) * (int)sizeof(int);
        out[v] = (armci_giov_t){sources + first, remotes + first, bytes, LENGTH};
        back[v] = (armci_giov_t){remotes + first, results + first, bytes, LENGTH};
    }

    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);
    ARMCI_PutV(out, VECTORS, target);
    ARMCI_AccV(ARMCI_ACC_INT, &scale, out, VECTORS, target);
    ARMCI_PutV(back, 0, target);
    ARMCI_Fence(target);
    ARMCI_NbGetV(back, VECTORS, target, &handle);
    ARMCI_Wait(&handle);
    for (int slot = 0; slot < SLOTS; slot++)
        expect_slot(received[slot], slot, test_rank, 1 + scale);
    ARMCI_Barrier();
    for (int slot = 0; slot < SLOTS; slot++)
        expect_slot(slot_at(blocks, test_rank, slot), slot, rank_at(-1), 1 + scale);
    for (int i = 0; i < ALLOCATIONS; i++)
        blocks_free(blocks[i]);
}

/* The segments' distances are no multiples of an element, on one side and then on the other. */
void vector_at_odd_addresses(void)
{
    enum { SEGMENTS = 40, LENGTH = 3, BYTES = LENGTH * sizeof(double), SPACING = 2 * BYTES };
    static char sent[SEGMENTS * SPACING];
    void *locals[SEGMENTS], *remotes[SEGMENTS], **blocks = blocks_new(2 * sizeof sent);
    double values[LENGTH], scale = 1;
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < SEGMENTS; i++) {
            const int odd = i * 3 % 8;
            locals[i] = sent + i * SPACING + (side ? odd : 0);
            remotes[i] =
                AT(char, blocks, rank_at(1), (side * SEGMENTS + i) * SPACING + !side * odd);
            memcpy(locals[i], (double[]){i + 0.1, -1 - i, side + 1}, BYTES);
        }
        for (int times = 0; times < 2; times++)
            ARMCI_AccV(ARMCI_ACC_DBL, &scale, &(armci_giov_t){locals, remotes, BYTES, SEGMENTS}, 1,
                       rank_at(1));
        for (int i = 0; i < SEGMENTS; i++) {
            ARMCI_Get(remotes[i], values, BYTES, rank_at(1));
            expect_same(values, (double[]){2 * (i + 0.1), -2 - 2 * i, 2 * side + 2}, BYTES,
                        "a segment");
        }
    }
    blocks_free(blocks);
}
