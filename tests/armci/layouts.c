/* Contiguous, strided and vector calls over all kinds of layout, against the reference. */
#include "tests/armci/steps.h"
#include "tests/armci/trial.h"

enum { ROOM = 16 * KIB };

/* A random layout, target and way of completing. Every rank draws the same. */
static struct trial random_trial(uint64_t *state, int action, int form, int type, int levels)
{
    struct trial trial = {
        .transfer = {.action = action, .form = form, .type = type, .levels = levels}};
    transfer_randomize(&trial.transfer, state, action == ACCUMULATE ? part_bytes(type) : 1, ROOM);
    trial.style = test_between(state, 0, 1) ? BLOCKING : test_between(state, 1, STYLES - 1);
    trial.distance = test_between(state, 0, test_ranks);
    trial.local_armci = test_between(state, 0, 3) == 0;
    return trial;
}

void contiguous_sizes(void)
{
    static const int sizes[] = {1, 2, 3, 7, 8, 9, 31, 64, 65, 511, 513, 4096, 8193, 65536, 200003};
    uint64_t state = test_seed();
    trials_begin(ROOM + (size_t)sizes[COUNT_OF(sizes) - 1]);
    for (int i = 0; i < COUNT_OF(sizes); i++)
        for (int action = PUT; action <= GET; action++) {
            struct trial trial = random_trial(&state, action, CONTIGUOUS, 0, 0);
            trial.transfer.count[0] = sizes[i];
            trial.distance = 1;
            trial_run(&trial);
        }
    trials_end();
}

void strided_levels(void)
{
    uint64_t state = test_seed();
    trials_begin(ROOM);
    for (int levels = 0; levels <= ARMCI_MAX_STRIDE_LEVEL; levels++)
        for (int i = 0; i < 4 * ACTIONS; i++) {
            int type = test_between(&state, 0, TYPES - 1);
            struct trial trial = random_trial(&state, i % ACTIONS, STRIDED, type, levels);
            trial_run(&trial);
        }
    trials_end();
}

/* No level can be merged or dropped, and no stride divides the next. */
void strides_that_do_not_divide(void)
{
    struct trial trial = {.transfer = {.form = STRIDED, .type = ARMCI_ACC_DBL, .scale = {2, 0}},
                          .distance = 1};
    struct transfer *transfer = &trial.transfer;
    transfer->count[0] = 16;
    for (int level = 0, local = 24, remote = 40; level < ARMCI_MAX_STRIDE_LEVEL; level++) {
        transfer->count[level + 1] = 2;
        transfer->local.stride[level] = local;
        transfer->remote.stride[level] = remote;
        local = 2 * local + 8;
        remote = 2 * remote + 24;
    }
    trials_begin(2 * ROOM);
    for (transfer->levels = 2; transfer->levels <= ARMCI_MAX_STRIDE_LEVEL; transfer->levels++)
        for (transfer->action = PUT; transfer->action < ACTIONS; transfer->action++)
            trial_run(&trial);
    trials_end();
}

/* Each of the eighteen calls, completed in each way, with the local buffer in each place. */
void every_call_and_style(void)
{
    uint64_t state = test_seed();
    trials_begin(ROOM);
    for (int form = 0; form < FORMS; form++)
        for (int action = 0; action < ACTIONS; action++)
            for (int i = 0; i < 2 * STYLES; i++) {
                int levels = form == CONTIGUOUS ? 0 : 2;
                struct trial trial = random_trial(&state, action, form, ARMCI_ACC_DBL, levels);
                trial.style = i / 2;
                trial.distance = i % 2;
                trial.local_armci = (i / 2 + action) % 2;
                trial_run(&trial);
            }
    trials_end();
}

static void accumulate_each_type(int local_skew, int remote_skew)
{
    static const struct number scales[] = {{1, 0}, {0, 0}, {-3, 2}, {1, -1}};
    uint64_t state = test_seed();
    trials_begin(ROOM);
    for (int type = 0; type < TYPES; type++)
        for (int i = 0; i < FORMS * COUNT_OF(scales); i++) {
            int form = i % FORMS;
            struct trial trial = random_trial(&state, ACCUMULATE, form, type, form != CONTIGUOUS);
            trial.transfer.scale = scales[i / FORMS];
            trial.local_skew = local_skew;
            trial.remote_skew = remote_skew;
            trial_run(&trial);
        }
    trials_end();
}

void accumulate_types(void) { accumulate_each_type(0, 0); }
void accumulate_unaligned(void) { accumulate_each_type(1, 3); }

/* Larger than any buffer, in rows whose length makes a chunk end in the middle of one. */
void streamed_patches(void)
{
    static const int row_bytes[] = {16, 1008, 70000};
    trials_begin(MIB);
    for (int i = 0; i < ACTIONS * COUNT_OF(row_bytes); i++) {
        int row = row_bytes[i / ACTIONS];
        struct trial trial = {.transfer = {.action = i % ACTIONS,
                                           .form = STRIDED,
                                           .type = i / ACTIONS % 2 ? ARMCI_ACC_CPL : ARMCI_ACC_DCP,
                                           .scale = {2, -1},
                                           .levels = 1,
                                           .count = {row, 220000 / row},
                                           .local = {8, {row + 8}},
                                           .remote = {24, {row + 24}}},
                              .style = i % 2 ? WAITED : BLOCKING,
                              .distance = 1};
        trial_run(&trial);
    }
    trials_end();
}

void zero_counts(void)
{
    uint64_t state = test_seed();
    trials_begin(ROOM);
    for (int form = 0; form < FORMS; form++)
        for (int action = 0; action < ACTIONS; action++) {
            int levels = form == CONTIGUOUS ? 0 : 2;
            for (int empty = 0; empty <= levels; empty++) {
                struct trial trial = random_trial(&state, action, form, ARMCI_ACC_INT, levels);
                trial.transfer.count[empty] = 0;
                trial_run(&trial);
            }
        }
    trials_end();
}

/* Wait alone, with no fence, must mean that the data is there. */
void strided_get_then_wait(void)
{
    trials_begin(ROOM);
    for (int dense = 0; dense <= 1; dense++)
        trial_run(&(struct trial){.transfer = {.action = GET,
                                               .form = STRIDED,
                                               .levels = 1,
                                               .count = {2 * sizeof(double), 16},
                                               .local = {0, {dense ? 16 : 32}},
                                               .remote = {0, {32}}},
                                  .style = WAITED,
                                  .distance = 1});
    trials_end();
}

/* The calls that copy between two local buffers. */
void local_copies(void)
{
    static char patch[ROOM], packed[ROOM], expected_patch[ROOM], expected_packed[ROOM];
    uint64_t state = test_seed();
    for (int i = 0; i < 2 * (ARMCI_MAX_STRIDE_LEVEL + 1); i++) {
        struct transfer t = random_trial(&state, i % 2 ? GET : PUT, STRIDED, 0, i / 2).transfer;
        t.local.offset = 0;
        for (int level = 0, dense = 1; level < t.levels; level++)
            t.local.stride[level] = dense *= t.count[level];
        fill_bytes(patch, ROOM, test_random(&state));
        fill_bytes(packed, ROOM, test_random(&state));
        memcpy(expected_patch, patch, ROOM);
        memcpy(expected_packed, packed, ROOM);
        transfer_apply(&t, expected_packed, expected_patch);
        (t.action == PUT ? armci_read_strided : armci_write_strided)(
            patch + t.remote.offset, t.levels, t.remote.stride, t.count, packed);
        expect_same(patch, expected_patch, ROOM, "the patch");
        expect_same(packed, expected_packed, ROOM, "the packed buffer");
    }
    ARMCI_Copy(patch + 1, packed + 3, 1001);
    memcpy(expected_packed + 3, patch + 1, 1001);
    expect_same(packed, expected_packed, ROOM, "the copy");
}
