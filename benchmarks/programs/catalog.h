/* The benchmarks of `farside bench`, in the order that it lists them. */
#ifndef BENCHMARKS_CATALOG_H
#define BENCHMARKS_CATALOG_H

#include "benchmarks/core/benchmark.h"

#define BENCHMARKS(X)                                                                             \
    X(strided_put)                                                                                \
    X(strided_get)                                                                                \
    X(strided_acc) X(strided_put_3d) X(strided_get_3d) X(strided_acc_3d) X(target_reads)          \
        X(latency) X(bandwidth) X(vector) X(message_rate) X(contention) X(busy_target) X(overlap) \
            X(allocation) X(live_allocations) X(mpi_lock) X(thread_level) X(idle) X(footprint)

#define DECLARE(name) extern const Benchmark name;
BENCHMARKS(DECLARE)
#undef DECLARE

#endif
