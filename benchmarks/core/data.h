/* The data that benchmarks move, and its verification. A mismatch ends the job. */
#ifndef BENCHMARKS_DATA_H
#define BENCHMARKS_DATA_H

#include <stddef.h>

/* Small positive whole numbers, so that sums are exact and 0 means "never written". */
double data_element(size_t index);
void data_fill(double *array, size_t length);
void data_clear(double *array, size_t length);

void data_expect(const char *what, double found, double expected);
/* Each element of `found` must be `factor` times that of `expected`. */
void data_expect_array(const double *found, const double *expected, double factor, size_t length);

#endif
