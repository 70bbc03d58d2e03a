/* The benchmarks of `farside bench`, a line for each file that defines some. */
#ifndef BENCHMARKS_CATALOG_H
#define BENCHMARKS_CATALOG_H

#include "benchmarks/core/benchmark.h"

extern const Benchmark strided_put, strided_get, strided_acc, strided_put_3d, strided_get_3d,
    strided_acc_3d, target_reads;
extern const Benchmark latency, bandwidth;
extern const Benchmark vector, message_rate;
extern const Benchmark contention, busy_target;
extern const Benchmark at_work;
extern const Benchmark overlap;
extern const Benchmark allocation, live_allocations;
extern const Benchmark live_blocks;
extern const Benchmark mpi_lock;
extern const Benchmark mpi_halo;
extern const Benchmark thread_level;
extern const Benchmark idle, footprint;

#endif
