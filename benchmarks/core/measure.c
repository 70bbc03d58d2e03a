/* Finds how many calls fill a sample, times them, and takes the quartiles. */
#include "benchmarks/core/measure.h"

#include "benchmarks/core/job.h"
#include "benchmarks/core/options.h"
#include "benchmarks/core/status.h"

#include <mpi.h>
#include <stdlib.h>

/* Long against the clock's cost, yet short enough that most samples escape preemption. */
static const double BATCH_SECONDS = 0.002;

typedef struct {
    Operation *operation;
    bool together;
    long calls;
} Batch;

typedef struct {
    double elapsed, counted;
} Times;

static Times run_batch(const Batch *batch)
{
    Operation *operation = batch->operation;
    if (operation->stopwatch)
        *operation->stopwatch = 0;
    if (batch->together)
        job_barrier();
    double start = clock_now();
    for (long i = 0; i < batch->calls; i++)
        operation->call(operation->state);
    double elapsed = clock_now() - start;
    if (operation->settle)
        operation->settle(operation->state);
    operation->calls += batch->calls;

    double times[] = {elapsed, operation->stopwatch ? *operation->stopwatch : elapsed};
    if (batch->together) {
        job_barrier(); /* a rank that is done early goes on serving the others */
        MPI_Allreduce(MPI_IN_PLACE, times, LENGTH(times), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    return (Times){times[0], times[1]};
}

/* Takes two long batches in a row as proof, since one can be a page fault or a preemption. */
static void calibrate(Batch *batch)
{
    batch->calls = 1;
    for (int long_batches = 0; long_batches < 2;) {
        if (run_batch(batch).elapsed >= BATCH_SECONDS) {
            long_batches++;
        } else {
            long_batches = 0;
            batch->calls *= 2;
        }
    }
}

static double sample_batch(void *state)
{
    const Batch *batch = state;
    return run_batch(batch).counted / (double)batch->calls;
}

static Summary measure_batches(Operation *operation, bool together)
{
    Batch batch = {operation, together, option_number(OPTION_ITERATIONS)};
    operation->calls = 0;
    if (batch.calls == ITERATIONS_AUTO)
        calibrate(&batch);
    return measure_samples(sample_batch, &batch);
}

Summary measure_alone(Operation *operation)
{
    Summary summary = {0};
    job_barrier();
    if (job.rank == 0)
        summary = measure_batches(operation, false);
    job_barrier();
    MPI_Bcast(&operation->calls, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    return summary;
}

Summary measure_together(Operation *operation) { return measure_batches(operation, true); }

Summary measure_samples(double (*sample)(void *state), void *state)
{
    size_t count = option_number(OPTION_SAMPLES);
    double *values = job_allocate(count * sizeof *values);
    sample(state);
    for (size_t i = 0; i < count; i++) {
        status_progress("sample", i + 1, count);
        values[i] = sample(state);
    }
    Summary summary = summary_of(values, count);
    free(values);
    return summary;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    double place = share * (double)(count - 1);
    size_t below = (size_t)place, above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

Summary summary_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return (Summary){quantile(values, count, 0.25), quantile(values, count, 0.5),
                     quantile(values, count, 0.75)};
}

Summary summary_scaled(Summary summary, double factor)
{
    return (Summary){summary.low * factor, summary.median * factor, summary.high * factor};
}
