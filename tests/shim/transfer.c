/* Makes the MPI call that a drawn transfer stands for. */
#include "tests/shim/transfer.h"

bool transfer_fetches(const struct transfer *t) { return t->call != PUT && t->call != ACCUMULATE; }

#define BUFFER(side)                                                                \
    t->side + t->side##_shape->anchor * t->element->extent, t->side##_shape->count, \
        t->side##_shape->type
#define TARGET t->rank, displacement, t->target_shape->count, t->target_shape->type
#define EITHER(plain, with_request, ...) \
    (request ? with_request(__VA_ARGS__, win, request) : plain(__VA_ARGS__, win))

void transfer_issue(const struct transfer *t, MPI_Win win, MPI_Request *request)
{
    MPI_Aint displacement = t->displacement + t->target_shape->anchor * t->element->extent;
    MPI_Datatype type = t->element->type;
    MPI_Op op = operation_handle(t->op);
    if (request)
        *request = MPI_REQUEST_NULL;
    if (t->call == PUT)
        EITHER(MPI_Put, MPI_Rput, BUFFER(origin), TARGET);
    else if (t->call == GET)
        EITHER(MPI_Get, MPI_Rget, BUFFER(result), TARGET);
    else if (t->call == ACCUMULATE)
        EITHER(MPI_Accumulate, MPI_Raccumulate, BUFFER(origin), TARGET, op);
    else if (t->call == GET_ACCUMULATE)
        EITHER(MPI_Get_accumulate, MPI_Rget_accumulate, BUFFER(origin), BUFFER(result), TARGET, op);
    else if (t->call == FETCH_AND_OP)
        MPI_Fetch_and_op(t->origin, t->result, type, t->rank, displacement, op, win);
    else
        MPI_Compare_and_swap(t->origin, t->compare, t->result, type, t->rank, displacement, win);
}

void transfer_model(const struct transfer *t, char *target, char *result)
{
    enum operation op = t->call == PUT ? REPLACE : t->call == GET ? NO_OP : t->op;
    if (t->call == COMPARE_AND_SWAP)
        op = memcmp(target, t->compare, t->element->extent) == 0 ? REPLACE : NO_OP;
    if (transfer_fetches(t))
        shape_apply(t->element, REPLACE, result, t->result_shape, target, t->target_shape);
    shape_apply(t->element, op, target, t->target_shape, t->origin, t->origin_shape);
}

void transfer_expect(const struct transfer *t, const char *what, const void *actual,
                     const void *expected, long count)
{
    static const char *const calls[CALLS] = {
        "Put", "Get", "Accumulate", "Get_accumulate", "Fetch_and_op", "Compare_and_swap"};
    static const char *const operations[OPERATIONS] = {
        "REPLACE", "NO_OP", "SUM",  "MAX", "MIN",  "PROD",   "LAND",
        "LOR",     "LXOR",  "BAND", "BOR", "BXOR", "MAXLOC", "MINLOC"};
    long wrong = element_mismatch(t->element, actual, expected, count);
    EXPECT(wrong < 0, "%s (%s) of %d %s on rank %d: element %ld of the %s is wrong", calls[t->call],
           operations[t->op], t->target_shape->length, t->element->name, t->rank, wrong, what);
}
