/* The cases of the C program, and the square arrays of doubles that most of them use. */
#ifndef FARSIDE_TESTS_GA_ARRAYS_H
#define FARSIDE_TESTS_GA_ARRAYS_H

#include "tests/harness/harness.h"

#include <ga.h>
#include <macdecls.h>

/* A prime, so that the ranks' patches differ in size and strides do not divide. */
enum { N = 61 };

typedef double element_function(int row, int column);

/* Zeroed, on a process group. */
int square_new(int group);
/* No two elements are equal. */
double pattern(int row, int column);
/* Both are collective over the array's group. */
void square_set(int array, element_function *value);
void square_expect(int array, element_function *value, double factor);

void patches(void);
void accumulates(void);
void seven_dimensions(void);
void gather_and_scatter(void);
void shared_counter(void);
void mutexes(void);
void process_groups(void);
void mirrored_arrays(void);
void ghost_cells(void);
void direct_access(void);
void matrix_product(void);
void spin_on_an_element(void);

#endif
