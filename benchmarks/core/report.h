/* Prints a benchmark's figures on rank 0, as a table or as CSV, a row at a time. */
#ifndef BENCHMARKS_REPORT_H
#define BENCHMARKS_REPORT_H

#include "benchmarks/core/benchmark.h"
#include "benchmarks/core/status.h"

void report_begin(const Benchmark *benchmark);
/* Collective: measures every column on `row`. One call of that row moves `bytes`. */
void report_row(void *row, size_t bytes, const char *label_format, ...) PRINTF_LIKE(3, 4);

#endif
