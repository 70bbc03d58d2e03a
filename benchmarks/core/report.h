/* Prints a benchmark's figures on rank 0, as a table or as CSV, a row at a time. */
#ifndef BENCHMARKS_REPORT_H
#define BENCHMARKS_REPORT_H

#include "benchmarks/core/benchmark.h"
#include "benchmarks/core/job.h"

void report_begin(const Benchmark *benchmark);
/* Collective: measures every column on `row`. One call of that row moves `bytes`. */
void report_row(void *row, size_t bytes, const char *label_format, ...) PRINTF_LIKE(3, 4);

/* Tells stderr how far the run is, if it has been silent for a while. */
void report_progress(const char *step, size_t current, size_t total);
/* Names the figure that is being measured. */
const char *report_position(void);

#endif
