/* Wall-clock time, in seconds. */
#ifndef BENCHMARKS_CLOCK_H
#define BENCHMARKS_CLOCK_H

#include <time.h>

/* Never enters MPI, so a rank that watches the clock makes no progress by doing so. */
static inline double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline void clock_spin_until(double time)
{
    while (clock_now() < time)
        continue;
}

#endif
