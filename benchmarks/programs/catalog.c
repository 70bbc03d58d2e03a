/* The benchmarks that `farside bench` offers. */
#include "benchmarks/programs/catalog.h"

const Benchmark *const catalog[] = {
    &strided_put,  &strided_get, &strided_acc,  &strided_put_3d, &strided_get_3d,   &strided_acc_3d,
    &target_reads, &latency,     &bandwidth,    &vector,         &message_rate,     &contention,
    &busy_target,  &at_work,     &overlap,      &allocation,     &live_allocations, &live_blocks,
    &mpi_lock,     &mpi_halo,    &thread_level, &idle,           &footprint,        NULL,
};
