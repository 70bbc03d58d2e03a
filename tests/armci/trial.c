/* Runs one transfer, and compares its result with the reference. */
#include "tests/armci/trial.h"

#include <stdio.h>

/* Bytes past a transfer's end that are checked too, and room for the skew. */
enum { MARGIN = 64, LARGEST_SKEW = 16 };

static void **targets, **sources;
static char *private_source, *expected_local, *expected_remote;
static uint64_t trials_so_far;

void trials_begin(size_t room)
{
    room += MARGIN + LARGEST_SKEW;
    targets = blocks_new(room);
    sources = blocks_new(room);
    private_source = ARMCI_Malloc_local((armci_size_t)room);
    EXPECT_TRUE(private_source);
    expected_local = test_alloc(room);
    expected_remote = test_alloc(room);
}

void trials_end(void)
{
    blocks_free(targets);
    blocks_free(sources);
    EXPECT_EQ(ARMCI_Free_local(private_source), 0);
    free(expected_local);
    free(expected_remote);
}

static size_t checked_bytes(const struct transfer *transfer, const struct side *side)
{
    return transfer_end(transfer, side) + MARGIN;
}

/* Contents depend only on the trial, the side and the rank, so any rank can recompute them. */
static void fill(const struct transfer *transfer, const struct side *side, char *buffer, int rank)
{
    uint64_t seed = trials_so_far << 32 | (uint64_t)rank << 1 | (side == &transfer->local);
    if (transfer->action == ACCUMULATE)
        numbers_fill(transfer->type, buffer, checked_bytes(transfer, side), seed);
    else
        fill_bytes(buffer, checked_bytes(transfer, side), seed);
}

static void predict(const struct transfer *transfer, int origin, int target)
{
    fill(transfer, &transfer->local, expected_local, origin);
    fill(transfer, &transfer->remote, expected_remote, target);
    transfer_apply(transfer, expected_local, expected_remote);
}

static void compare(const struct trial *trial, const struct side *side, const char *actual)
{
    const struct transfer *t = &trial->transfer;
    bool local = side == &t->local;
    char what[200];
    snprintf(what, sizeof what,
             "the %s side of action %d, form %d, type %d, style %d, distance %d: "
             "%d levels, %d rows of %d bytes from offset %zu",
             local ? "local" : "remote", t->action, t->form, t->type, trial->style, trial->distance,
             t->levels, transfer_rows(t), t->count[0], side->offset);
    expect_same(actual, local ? expected_local : expected_remote, checked_bytes(t, side), what);
}

void trial_run(const struct trial *trial)
{
    const struct transfer *transfer = &trial->transfer;
    struct ticket ticket = {.style = trial->style, .proc = rank_at(trial->distance)};
    char *local = (trial->local_armci ? MINE(char, sources) : private_source) + trial->local_skew;
    char *owned = MINE(char, targets) + trial->remote_skew;
    trials_so_far++;
    fill(transfer, &transfer->local, local, test_rank);
    fill(transfer, &transfer->remote, owned, test_rank);
    predict(transfer, test_rank, ticket.proc);
    armci_msg_barrier();

    transfer_start(transfer, local, AT(char, targets, ticket.proc, trial->remote_skew), &ticket);
    transfer_finish(&ticket);
    compare(trial, &transfer->local, local);
    /* Local completion has given the buffer back. */
    memset(local, 0x5a, checked_bytes(transfer, &transfer->local));
    ARMCI_Barrier();

    predict(transfer, rank_at(-trial->distance), test_rank);
    compare(trial, &transfer->remote, owned);
}
