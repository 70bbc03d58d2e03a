/* The predefined datatypes and operators, and a naive reference for what the operators do. */
#ifndef FARSIDE_TESTS_SHIM_ELEMENTS_H
#define FARSIDE_TESTS_SHIM_ELEMENTS_H

#include "tests/shim/support.h"

enum operation {
    REPLACE,
    NO_OP,
    SUM,
    MAX,
    MIN,
    PROD,
    LAND,
    LOR,
    LXOR,
    BAND,
    BOR,
    BXOR,
    MAXLOC,
    MINLOC,
    OPERATIONS
};

/* The groups by which the standard says which operator applies to which type. */
enum family { C_INTEGER, OTHER_INTEGER, FLOATING, LOGICAL, COMPLEX, BYTE, CHAR, TEXT, PAIR };

struct scalar {
    enum { SIGNED, UNSIGNED, REAL, QUAD, HALF, BFLOAT } form;
    int size; /* 0 for a part that is absent */
    int offset;
};

struct element {
    const char *name;
    MPI_Datatype type;
    enum family family;
    int extent;
    struct scalar parts[2]; /* real and imaginary, or value and index */
};

const struct element *all_elements(int *count);
const struct element *element_of(MPI_Datatype type);
MPI_Op operation_handle(enum operation op);
bool element_takes(const struct element *element, enum operation op);
bool element_swaps(const struct element *element);

/* Random values on which `op` neither rounds nor overflows a signed type, in random padding. */
void element_fill(const struct element *element, enum operation op, void *values, long count,
                  uint64_t *state);
void element_apply(const struct element *element, enum operation op, void *target,
                   const void *origin);
/* The first element that differs in value or in a gap, or -1. */
long element_mismatch(const struct element *element, const void *actual, const void *expected,
                      long count);

#endif
