/* The data that trials move. Element i of a rank's buffer meets element i of another's window. */
#ifndef FARSIDE_TOOLS_CHECK_SAMPLES_H
#define FARSIDE_TOOLS_CHECK_SAMPLES_H

#include "mpi_shim/window.h"
#include "tools/check/verdict.h"

/* Exact in a double, and different for every rank, buffer and element. */
static inline double sample(int rank, bool in_window, int index)
{
    return (2.0 * rank + in_window) * 1e6 + index + 1;
}

static inline void samples_fill(double *exposed, double *local, int count, int rank)
{
    for (int i = 0; i < count; i++) {
        exposed[i] = sample(rank, true, i);
        local[i] = sample(rank, false, i);
    }
}

/* Checks an element of a destination on `rank`: data from `other` if touched, and else a gap. */
static inline void samples_expect(enum fs_action action, const double *actual, int index,
                                  bool touched, int rank, int other)
{
    const bool in_window = action != FS_GET;
    double expected = sample(rank, in_window, index);
    if (touched)
        expected = sample(other, !in_window, index) + (action == FS_ACCUMULATE ? expected : 0);
    if (actual[index] != expected)
        verdict_fault("with rank %d, element %d is %.17g, not %.17g", other, index, actual[index],
                      expected);
}

#endif
