/* Random nested datatypes, each with its type map worked out here from the standard. */
#ifndef FARSIDE_TESTS_SHIM_SHAPES_H
#define FARSIDE_TESTS_SHIM_SHAPES_H

#include "tests/shim/elements.h"

/* `count` of `type`. Places are in elements, from the start of a buffer of `span` elements in
 * which the address to hand to MPI is that of element `anchor`. No place occurs twice. */
struct shape {
    MPI_Datatype type;
    int count;
    bool derived;
    int length;
    long *places;
    long anchor, span;
};

struct shape shape_plain(const struct element *element, int length);
struct shape shape_random(const struct element *element, int length, long widest_span,
                          uint64_t *state);
/* Frees the datatype, and keeps the places. */
void shape_free_type(struct shape *shape);
void shape_free(struct shape *shape);

/* The reference for a whole transfer: each element of `from` is combined into its peer in `to`. */
void shape_apply(const struct element *element, enum operation op, void *to,
                 const struct shape *to_shape, const void *from, const struct shape *from_shape);

#endif
