/* Fills buffers with known values, and checks what a benchmark has moved. */
#include "benchmarks/core/data.h"

#include "benchmarks/core/job.h"
#include "benchmarks/core/status.h"

#include <stdio.h>
#include <string.h>

/* A prime, so that a row or chunk that lands in the wrong place does not match by its period. */
enum { PERIOD = 1021 };

double data_element(size_t index) { return (double)(1 + index % PERIOD); }

void data_fill(double *array, size_t length)
{
    for (size_t i = 0; i < length; i++)
        array[i] = data_element(i);
}

void data_clear(double *array, size_t length) { memset(array, 0, length * sizeof *array); }

void data_expect(const char *what, double found, double expected)
{
    if (found != expected)
        job_abort("%s: wrong data on rank %d: %s is %.17g, expected %.17g", status_position(),
                  job.rank, what, found, expected);
}

void data_expect_array(const double *found, const double *expected, double factor, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (found[i] == factor * expected[i])
            continue;
        char what[32];
        snprintf(what, sizeof what, "element %zu", i);
        data_expect(what, found[i], factor * expected[i]);
    }
}
