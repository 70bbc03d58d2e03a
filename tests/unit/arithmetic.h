/* The kernels' reference: each operator on one element, written with none of their code. */
#ifndef FARSIDE_TESTS_ARITHMETIC_H
#define FARSIDE_TESTS_ARITHMETIC_H

#include "strided/element.h"

#include <stdbool.h>

const char *element_name(enum fs_element element);
int element_size(enum fs_element element);
/* Whether MPI or ARMCI has this operator on this type. */
bool is_defined(enum fs_element element, enum fs_op op);

/* A value that is often zero, equal to another, or uses every bit. */
void element_random(enum fs_element element, char *at);
void element_apply(enum fs_element element, enum fs_op op, char *dst, const char *src,
                   const char *operand);

#endif
