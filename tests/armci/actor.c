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

/* A transfer to the caller with both sides in the actor's slice, and an accumulate's scale in its
 * destination. The data is fresh, since sums of sums would soon be too large to be exact. */
static void transfer_in_place(struct actor *actor, struct slice *slice, const struct region *region)
{
    struct transfer *transfer = &slice->transfer;
    const size_t bytes = (size_t)region->slice_bytes;
    char *own = region->block[test_rank] + actor->id * bytes;
    numbers_fill(region->type, slice->model, bytes, test_random(&actor->random));
    if (transfer->action == ACCUMULATE) {
        number_store(region->type, slice->model + transfer->remote.offset, transfer->scale);
        transfer->scale_at = own + transfer->remote.offset;
    }
    ARMCI_Put(slice->model, own, region->slice_bytes, test_rank);
    ARMCI_Fence(test_rank);
    transfer_apply_in_place(transfer, slice->model, bytes);

    slice->ticket = (struct ticket){pick(actor, STYLES), test_rank, {{0}}};
    transfer_start(transfer, own, own, &slice->ticket);
    transfer_finish(&slice->ticket);
    ARMCI_Fence(test_rank);
    expect_same(own, slice->model, bytes, "a slice that was both source and destination");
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
    if (rank == test_rank && pick(actor, 8) == 0) {
        transfer_in_place(actor, slice, region);
        return;
    }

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
