/* Timing: warm up, take samples, summarise. Times are in seconds. */
#ifndef BENCHMARKS_MEASURE_H
#define BENCHMARKS_MEASURE_H

#include "benchmarks/core/clock.h"

#include <stddef.h>

typedef struct {
    double low, median, high; /* the quartiles */
} Summary;

typedef struct {
    void (*call)(void *state);
    void *state;
    /* Optional: runs after each batch, off the clock. */
    void (*settle)(void *state);
    /* Optional: a total to which `call` adds the part of its time that counts. */
    double *stopwatch;
    /* Result: how often each calling rank made the call, warm-up included. Set on every rank. */
    long calls;
} Operation;

/* Both are collective, and give rank 0 the time of one call. In the first, rank 0 calls while the
 * others wait in a barrier. In the second, all ranks call equally often and the slowest counts. */
Summary measure_alone(Operation *operation);
Summary measure_together(Operation *operation);

/* Summarises the results of `sample`, after one that is thrown away. */
Summary measure_samples(double (*sample)(void *state), void *state);

/* Sorts `values`. */
Summary summary_of(double *values, size_t count);
Summary summary_scaled(Summary summary, double factor);

#endif
