/* Random layouts, and what a transfer should do, one row at a time. */
#include "tests/armci/transfer.h"

int transfer_rows(const struct transfer *transfer)
{
    int rows = 1;
    for (int level = 1; level <= transfer->levels; level++)
        rows *= transfer->count[level];
    return rows;
}

static size_t row_start(const struct transfer *transfer, const struct side *side, int index)
{
    size_t start = side->offset;
    for (int level = 1; level <= transfer->levels; level++) {
        start += (size_t)(index % transfer->count[level]) * (size_t)side->stride[level - 1];
        index /= transfer->count[level];
    }
    return start;
}

struct row transfer_row(const struct transfer *transfer, int index)
{
    int partner = transfer->skip ? index * (transfer->skip + 1) % transfer_rows(transfer) : index;
    return (struct row){row_start(transfer, &transfer->local, index),
                        row_start(transfer, &transfer->remote, partner)};
}

size_t transfer_end(const struct transfer *transfer, const struct side *side)
{
    int rows = transfer_rows(transfer);
    return rows ? row_start(transfer, side, rows - 1) + (size_t)transfer->count[0] : side->offset;
}

void transfer_apply(const struct transfer *transfer, char *local, char *remote)
{
    size_t bytes = (size_t)transfer->count[0];
    for (int i = 0, rows = transfer_rows(transfer); i < rows; i++) {
        struct row row = transfer_row(transfer, i);
        char *here = local + row.local, *there = remote + row.remote;
        if (transfer->action == PUT)
            memcpy(there, here, bytes);
        else if (transfer->action == GET)
            memcpy(here, there, bytes);
        else
            numbers_accumulate(transfer->type, transfer->scale, here, there, bytes);
    }
}

void transfer_apply_in_place(const struct transfer *transfer, char *block, size_t bytes)
{
    char *before = memcpy(test_alloc(bytes), block, bytes);
    if (transfer->action == GET)
        transfer_apply(transfer, block, before);
    else
        transfer_apply(transfer, before, block);
    free(before);
}

/* A stride for repeating `extent` bytes: dense, a multiple of the stride below, or neither. */
static int random_stride(uint64_t *state, int extent, int below, int alignment)
{
    switch (test_between(state, 0, 2)) {
    case 0:
        return extent;
    case 1:
        return (extent / below + 1) * below;
    default:
        return extent + alignment * test_between(state, 1, 5);
    }
}

static bool coprime(int a, int b) { return b == 0 ? a == 1 : coprime(b, a % b); }

void transfer_randomize(struct transfer *transfer, uint64_t *state, int alignment, int room)
{
    int unit = transfer->action == ACCUMULATE ? element_bytes(transfer->type) : alignment;
    int longest = (room / unit) >> test_between(state, transfer->levels, transfer->levels + 7);
    transfer->count[0] = unit * test_between(state, 1, longest ? longest : 1);

    struct side *sides[] = {&transfer->local, &transfer->remote};
    int extent[] = {transfer->count[0], transfer->count[0]};
    for (int level = 1; level <= transfer->levels; level++) {
        int count = test_between(state, 1, transfer->levels > 2 ? 3 : 24);
        for (int s = 0; s < 2; s++) {
            int below = level > 1 ? sides[s]->stride[level - 2] : alignment;
            int stride = sides[s]->stride[level - 1] =
                random_stride(state, extent[s], below, alignment);
            int fit = (room - extent[s]) / stride + 1;
            count = count < fit ? count : fit;
        }
        transfer->count[level] = count;
        for (int s = 0; s < 2; s++)
            extent[s] += (count - 1) * sides[s]->stride[level - 1];
    }
    for (int s = 0; s < 2; s++) {
        int slack = (room - extent[s]) / alignment;
        sides[s]->offset = (size_t)alignment * (size_t)test_between(state, 0, slack);
    }

    /* A scale of one has its own path in most libraries, so it comes up often. */
    transfer->scale = (struct number){1, 0};
    if (test_between(state, 0, 2))
        transfer->scale = (struct number){test_between(state, -3, 3), test_between(state, -3, 3)};

    /* Which of two puts to one place wins is not promised, so a put only shuffles. */
    transfer->skip = transfer->form == VECTOR ? test_between(state, 0, 7) : 0;
    while (transfer->action == PUT && !coprime(transfer->skip + 1, transfer_rows(transfer)))
        transfer->skip++;
}
