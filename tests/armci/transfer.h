/* One description for every put, get and accumulate, which can be given both to the library and
 * to a naive reference. */
#ifndef FARSIDE_TESTS_ARMCI_TRANSFER_H
#define FARSIDE_TESTS_ARMCI_TRANSFER_H

#include "tests/armci/numbers.h"

enum action { PUT, GET, ACCUMULATE, ACTIONS };
enum form { CONTIGUOUS, STRIDED, VECTOR, FORMS };
enum style { BLOCKING, WAITED, TESTED, AGGREGATED, WAITED_BY_RANK, WAITED_WITH_ALL, STYLES };

struct side {
    size_t offset;
    int stride[ARMCI_MAX_STRIDE_LEVEL];
};

struct transfer {
    enum action action;
    enum form form;
    int type;
    struct number scale;
    int levels;
    int count[ARMCI_MAX_STRIDE_LEVEL + 1];
    struct side local, remote;
    /* A vector call has one segment for each row, and pairs local row i with remote row
     * i * (skip + 1), going round. That shuffles the rows, and can repeat them. */
    int skip;
    /* If not null, the scale is passed at this address, which already holds its value. */
    void *scale_at;
};

/* Where one row starts on each side. */
struct row {
    size_t local, remote;
};

/* How a transfer is issued and then completed. */
struct ticket {
    enum style style;
    int proc;
    armci_hdl_t handle;
};

/* Picks the scale, counts, strides and offsets for the action, form, type and levels that are
 * already set. They are multiples of `alignment`, and neither side reaches beyond `room`. */
void transfer_randomize(struct transfer *transfer, uint64_t *state, int alignment, int room);
int transfer_rows(const struct transfer *transfer);
struct row transfer_row(const struct transfer *transfer, int index);
/* The offset just past a side's last byte. */
size_t transfer_end(const struct transfer *transfer, const struct side *side);
/* The reference, on private memory. */
void transfer_apply(const struct transfer *transfer, char *local, char *remote);
/* The same with both sides in one block of `bytes`: all is read before anything is written. */
void transfer_apply_in_place(const struct transfer *transfer, char *block, size_t bytes);

/* Calls the library, and wipes the call's descriptors as soon as it returns. */
void transfer_start(const struct transfer *transfer, char *local, char *remote,
                    struct ticket *ticket);
/* Local completion. */
void transfer_finish(struct ticket *ticket);

#endif
