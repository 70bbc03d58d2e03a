/* One description for all ten communication calls: how to issue it, and what it must do. */
#ifndef FARSIDE_TESTS_SHIM_TRANSFER_H
#define FARSIDE_TESTS_SHIM_TRANSFER_H

#include "tests/shim/shapes.h"

enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP, CALLS };

/* Buffers and `displacement` give the start of their shape's span. A get fills `result`. */
struct transfer {
    enum call call;
    enum operation op;
    const struct element *element;
    struct shape *origin_shape, *result_shape, *target_shape;
    char *origin, *result, *compare;
    int rank;
    MPI_Aint displacement; /* in bytes */
};

bool transfer_fetches(const struct transfer *t);
/* With a `request`, uses the call's request form; the last two calls have none. */
void transfer_issue(const struct transfer *t, MPI_Win win, MPI_Request *request);
/* Carries it out on the caller's own copies of the target's span and of the result. */
void transfer_model(const struct transfer *t, char *target, char *result);
void transfer_expect(const struct transfer *t, const char *what, const void *actual,
                     const void *expected, long count);

#endif
