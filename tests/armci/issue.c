/* Turns a transfer into the one of ARMCI's eighteen calls that it stands for. */
#include "tests/armci/transfer.h"

#include <sched.h>

/* Everything that a call is given by address, apart from the data. */
struct call {
    struct transfer transfer;
    _Alignas(double) char scale[LARGEST_ELEMENT];
    char *local, *remote;
    int proc;
    bool blocking;
    armci_hdl_t *handle;
};

#define CALL(call, name, ...)                                   \
    ((call)->blocking ? ARMCI_##name(__VA_ARGS__, (call)->proc) \
                      : ARMCI_Nb##name(__VA_ARGS__, (call)->proc, (call)->handle))

static void *scale_of(struct call *call)
{
    return call->transfer.scale_at ? call->transfer.scale_at : call->scale;
}

static int call_contiguous(struct call *call)
{
    struct transfer *t = &call->transfer;
    char *local = call->local + t->local.offset, *remote = call->remote + t->remote.offset;
    if (t->action == PUT)
        return CALL(call, Put, local, remote, t->count[0]);
    if (t->action == GET)
        return CALL(call, Get, remote, local, t->count[0]);
    return CALL(call, Acc, t->type, scale_of(call), local, remote, t->count[0]);
}

static int call_strided(struct call *call)
{
    struct transfer *t = &call->transfer;
    char *local = call->local + t->local.offset, *remote = call->remote + t->remote.offset;
    /* Without levels there are no strides to read. */
    int *near = t->levels ? t->local.stride : NULL, *far = t->levels ? t->remote.stride : NULL;
    if (t->action == PUT)
        return CALL(call, PutS, local, near, remote, far, t->count, t->levels);
    if (t->action == GET)
        return CALL(call, GetS, remote, far, local, near, t->count, t->levels);
    return CALL(call, AccS, t->type, scale_of(call), local, near, remote, far, t->count, t->levels);
}

static int call_vector(struct call *call)
{
    struct transfer *t = &call->transfer;
    int rows = transfer_rows(t), first = rows / 3;
    size_t bytes = 2 * (size_t)rows * sizeof(void *);
    void **from = test_alloc(bytes), **to = from + rows;
    for (int i = 0; i < rows; i++) {
        struct row row = transfer_row(t, i);
        (t->action == GET ? to : from)[i] = call->local + row.local;
        (t->action == GET ? from : to)[i] = call->remote + row.remote;
    }
    armci_giov_t vectors[] = {{from, to, t->count[0], first},
                              {from + first, to + first, t->count[0], rows - first}};
    int status = t->action == PUT   ? CALL(call, PutV, vectors, 2)
                 : t->action == GET ? CALL(call, GetV, vectors, 2)
                                    : CALL(call, AccV, t->type, scale_of(call), vectors, 2);
    explicit_bzero(vectors, sizeof vectors);
    explicit_bzero(from, bytes);
    free(from);
    return status;
}

void transfer_start(const struct transfer *transfer, char *local, char *remote,
                    struct ticket *ticket)
{
    static int (*const calls[FORMS])(struct call *) = {call_contiguous, call_strided, call_vector};
    enum style style = ticket->style;
    struct call call = {*transfer, {0}, local, remote, ticket->proc, style == BLOCKING, NULL};
    number_store(transfer->type, call.scale, transfer->scale);
    if (style == WAITED || style == TESTED || style == AGGREGATED)
        ARMCI_INIT_HANDLE(call.handle = &ticket->handle);
    if (style == AGGREGATED)
        ARMCI_SET_AGGREGATE_HANDLE(call.handle);
    EXPECT_EQ(calls[transfer->form](&call), 0);
    explicit_bzero(&call, sizeof call);
}

void transfer_finish(struct ticket *ticket)
{
    if (ticket->style == WAITED || ticket->style == AGGREGATED)
        EXPECT_EQ(ARMCI_Wait(&ticket->handle), 0);
    else if (ticket->style == WAITED_BY_RANK)
        EXPECT_EQ(ARMCI_WaitProc(ticket->proc), 0);
    else if (ticket->style == WAITED_WITH_ALL)
        EXPECT_EQ(ARMCI_WaitAll(), 0);
    while (ticket->style == TESTED && ARMCI_Test(&ticket->handle) != 0)
        sched_yield();
}
