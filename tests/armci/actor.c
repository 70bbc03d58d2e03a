/* The operations of the random program. */
#include "tests/armci/model.h"

/* Checked on both sides of what a get should have written. */
enum { MARGIN = 32 };

struct span {
    size_t start, bytes;
};

static int pick(struct actor *actor, int choices)
{
    return test_between(&actor->random, 0, choices - 1);
}

static struct span local_span(const struct transfer *transfer, const struct region *region)
{
    size_t start = transfer->local.offset, end = transfer_end(transfer, &transfer->local) + MARGIN;
    start -= start < MARGIN ? start : MARGIN;
    return (struct span){
        start, (end < (size_t)region->slice_bytes ? end : (size_t)region->slice_bytes) - start};
}

static void complete(struct slice *slice, const struct region *region)
{
    struct span span = local_span(&slice->transfer, region);
    transfer_finish(&slice->ticket);
    expect_same(slice->buffer + span.start, slice->expected + span.start, span.bytes,
                slice->transfer.action == GET ? "a get's result" : "a source buffer");
    /* A library that has not finished with the buffer will now send zeros. */
    memset(slice->buffer + span.start, 0, span.bytes);
    slice->open = false;
}

static void transfer_something(struct actor *actor, int rank, int index)
{
    static const enum action actions[] = {PUT, PUT, ACCUMULATE, ACCUMULATE, GET};
    const struct region *region = &regions[index];
    struct slice *slice = slice_of(actor, rank, index);
    struct transfer *transfer = &slice->transfer;
    if (slice->open) {
        complete(slice, region);
        /* Only blocking calls are promised to keep their order without this. */
        if (transfer->action != GET)
            ARMCI_Fence(rank);
    }

    *transfer = (struct transfer){.type = region->type};
    transfer->action = actions[pick(actor, COUNT_OF(actions))];
    transfer->form = pick(actor, FORMS);
    if (transfer->form != CONTIGUOUS)
        transfer->levels = pick(actor, pick(actor, 4) ? 3 : ARMCI_MAX_STRIDE_LEVEL + 1);
    transfer_randomize(transfer, &actor->random, part_bytes(region->type), region->slice_bytes);

    struct span span = local_span(transfer, region);
    numbers_fill(region->type, slice->buffer + span.start, span.bytes, test_random(&actor->random));
    memcpy(slice->expected + span.start, slice->buffer + span.start, span.bytes);
    transfer_apply(transfer, slice->expected, slice->model);

    slice->ticket = (struct ticket){pick(actor, 2) ? BLOCKING : pick(actor, STYLES), rank, {{0}}};
    transfer_start(transfer, slice->buffer, region->block[rank] + actor->id * region->slice_bytes,
                   &slice->ticket);
    slice->open = true;
    if (slice->ticket.style == BLOCKING)
        complete(slice, region);
}

static void add_to_tally(struct actor *actor, int rank)
{
    long terms[TALLIES], scale = 1 + pick(actor, 5);
    int first = pick(actor, TALLIES), count = 1 + pick(actor, TALLIES - first);
    for (int i = 0; i < count; i++) {
        terms[i] = first + i + 1;
        actor->added[rank].tally[first + i] += scale * terms[i];
    }
    struct commons *remote = commons[rank];
    ARMCI_Acc(ARMCI_ACC_LNG, &scale, terms, &remote->tally[first], count * (int)sizeof(long), rank);
}

static void draw_ticket(struct actor *actor, int rank)
{
    struct commons *remote = commons[rank];
    long ticket = fetch_and_add(&remote->tickets, 1, rank);
    EXPECT(ticket > actor->last_ticket[rank], "ticket %ld came after %ld", ticket,
           actor->last_ticket[rank]);
    actor->last_ticket[rank] = ticket;
    actor->added[rank].tickets++;
}

/* The mutex is on the rank after the one whose data it guards. */
static void update_guarded(struct actor *actor, int rank)
{
    int mutex = pick(actor, MUTEXES), host = (rank + 1) % test_ranks;
    long *cell = &((struct commons *)commons[rank])->guarded[mutex];
    ARMCI_Lock(mutex, host);
    ARMCI_PutValueLong(ARMCI_GetValueLong(cell, rank) + 1, cell, rank);
    ARMCI_Unlock(mutex, host);
    actor->added[rank].guarded[mutex]++;
}

void actor_step(struct actor *actor)
{
    int rank = pick(actor, test_ranks), percent = pick(actor, 100);
    /* The last region has large slices, and is visited seldom. */
    int region = pick(actor, 64) ? pick(actor, REGIONS - 1) : REGIONS - 1;
    if (percent < 1)
        update_guarded(actor, rank);
    else if (percent < 5)
        draw_ticket(actor, rank);
    else if (percent < 12 || !regions[region].block[rank])
        add_to_tally(actor, rank);
    else
        transfer_something(actor, rank, region);
}

void actor_settle(struct actor *actor)
{
    for (int i = 0; i < test_ranks * REGIONS; i++)
        if (actor->slices[i].open)
            complete(&actor->slices[i], &regions[i % REGIONS]);
}
