/* A program's own messages, at whichever thread level its plain MPI_Init has been given. */
#include "benchmarks/core/data.h"
#include "benchmarks/core/report.h"
#include "benchmarks/programs/catalog.h"

#include <mpi.h>
#include <stdlib.h>

enum { IN_FLIGHT = 16 };

typedef struct {
    double *source;
    double *received; /* room for IN_FLIGHT messages */
    int length;
} Messages;

static void round_trip(void *state)
{
    const Messages *m = state;
    int peer = job.target - job.rank;
    if (job.rank == 0)
        MPI_Send(m->source, m->length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
    if (job.rank == 0 || job.rank == job.target)
        MPI_Recv(m->received, m->length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (job.rank == job.target)
        MPI_Send(m->received, m->length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
}

static void exchange(void *state)
{
    const Messages *m = state;
    int peer = job.target - job.rank;
    MPI_Request requests[2 * IN_FLIGHT];
    MPI_Status statuses[2 * IN_FLIGHT];
    if (job.rank != 0 && job.rank != job.target)
        return;
    for (size_t i = 0; i < IN_FLIGHT; i++)
        MPI_Irecv(m->received + i * m->length, m->length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD,
                  &requests[i]);
    for (size_t i = IN_FLIGHT; i < LENGTH(requests); i++)
        MPI_Isend(m->source, m->length, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(LENGTH(requests), requests, statuses);
}

static void allreduce(void *state)
{
    const Messages *m = state;
    MPI_Allreduce(m->source, m->received, m->length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

enum { ROUND_TRIP, EXCHANGE, ALLREDUCE };

static Summary time_pattern(void *row, int pattern)
{
    static void (*const calls[])(void *) = {
        [ROUND_TRIP] = round_trip, [EXCHANGE] = exchange, [ALLREDUCE] = allreduce};
    Messages *m = row;
    size_t copies = pattern == EXCHANGE ? IN_FLIGHT : 1;
    data_clear(m->received, copies * m->length);
    Summary summary = measure_together(&(Operation){.call = calls[pattern], .state = m});
    for (size_t i = 0; job.rank == 0 && i < copies; i++)
        data_expect_array(m->received + i * m->length, m->source,
                          pattern == ALLREDUCE ? job.ranks : 1, m->length);
    return summary_scaled(summary, 1 / (double)copies);
}

static Summary is_multiple(void *row, int unused)
{
    (void)row, (void)unused;
    int level;
    MPI_Query_thread(&level);
    return summary_of(&(double){level == MPI_THREAD_MULTIPLE}, 1);
}

static void run(void)
{
    size_t bytes = option_largest(OPTION_SIZES);
    Messages m = {.source = job_allocate(bytes), .received = job_allocate(IN_FLIGHT * bytes)};
    data_fill(m.source, bytes / sizeof(double));
    for (const Value *size = option_values(OPTION_SIZES); size->dimensions; size++) {
        m.length = (int)(size->number / sizeof(double));
        report_row(&m, size->number, "%s", size->label);
    }
    free(m.source);
    free(m.received);
}

const Benchmark thread_level = {
    .name = "thread-level",
    .title = "plain MPI messages; FARSIDE_BACKEND=native shows them without MPI_THREAD_MULTIPLE",
    .row_heading = "bytes",
    .columns = {TIME_COLUMN("round-trip", time_pattern, ROUND_TRIP),
                TIME_COLUMN("exchange", time_pattern, EXCHANGE),
                TIME_COLUMN("allreduce", time_pattern, ALLREDUCE),
                {"multiple", ITEMS, DETAIL, is_multiple, 0}},
    .run = run,
    .without_armci = true,
    .defaults = {[OPTION_SIZES] = "8,1K,64K", BATCH_DEFAULTS},
};
