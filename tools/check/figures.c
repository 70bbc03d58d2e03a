/* What the engine does between rank 0 and the first rank that is furthest from it, for the summary.
 * The figures are rough: each is the median of what fits into a few hundredths of a second. */
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/ranks.h"
#include "mpi_shim/runtime/topology.h"
#include "strided/layout.h"
#include "tools/check/summary.h"
#include "tools/check/trials.h"
#include "tools/check/verdict.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { WORD = 8, BLOCK = 1 << 20, LEAST_SAMPLES = 3, MOST_SAMPLES = 201 };
enum { MORE, ENOUGH }; /* tags */
static const int64_t BUDGET = 30 * FS_MILLISECOND;
/* The thread has gone to sleep after the first of these. */
static const int64_t SETTLING = 10 * FS_MILLISECOND, PATIENCE = 5 * FS_SECOND;

static const struct fs_runtime *runtime;
static struct fs_window *window;
static int partner;
static char local[BLOCK];

static int choose_partner(void)
{
    return fs_first_rank_where(MPI_COMM_WORLD, fs_job.hosts > 1   ? fs_job.first_on_host != 0
                                               : fs_job.nodes > 1 ? fs_job.first_on_node != 0
                                                                  : fs_job.rank != 0);
}

static void note_adapters(int rank)
{
    char names[256] = "";
    if (fs_job.rank == rank) {
        hwloc_topology_t topology = fs_topology_load();
        fs_topology_adapters(topology, names, sizeof names);
        hwloc_topology_destroy(topology);
    }
    MPI_Bcast(names, sizeof names, MPI_CHAR, rank, MPI_COMM_WORLD);
    summary_add("RDMA adapters of rank %d: %s\n", rank, names[0] ? names : "none");
}

/* Returns once the transfer is complete at both ends. */
static void transfer(enum fs_action action, int bytes)
{
    static const enum fs_op ops[] = {
        [FS_PUT] = FS_REPLACE, [FS_GET] = FS_NO_OP, [FS_ACCUMULATE] = FS_SUM};
    struct fs_layout layout;
    fs_layout_contiguous(&layout, bytes);
    const struct fs_transfer described = {.action = action,
                                          .op = ops[action],
                                          .element = action == FS_ACCUMULATE ? FS_INT64 : FS_OPAQUE,
                                          .rank = partner,
                                          .target = &layout,
                                          .source_layout = &layout,
                                          .result_layout = &layout,
                                          .source = local,
                                          .result = local};
    runtime->backend.transfer(window, &described);
    runtime->backend.flush(fs_member_peer(window, partner));
}

/* No adapter does an accumulate, so only the thread can. */
static bool thread_answers(void)
{
    const volatile int64_t *word = (int64_t *)window->base;
    *(int64_t *)window->base = 0;
    trials_barrier(runtime);
    if (fs_job.rank == 0) {
        fs_sleep(SETTLING);
        memset(local, 1, WORD);
        transfer(FS_ACCUMULATE, WORD);
    }
    const int64_t deadline = fs_now() + PATIENCE;
    while (fs_job.rank == partner && !*word && fs_now() < deadline)
        fs_sleep(FS_MILLISECOND);
    const bool answered = fs_job.rank != partner || *word;
    trials_barrier(runtime);
    return fs_all(MPI_COMM_WORLD, answered);
}

static void note_waking(void)
{
    summary_add("  the thread wakes while its rank is busy: %s\n",
                fs_job.nodes == 1      ? "not needed on one node"
                : !runtime->has_thread ? "there is no thread"
                : thread_answers()     ? "yes"
                                       : "NO");
}

static int compare(const void *a, const void *b)
{
    return fs_order(*(const int64_t *)a, *(const int64_t *)b);
}

/* MPI's counterpart of a transfer is a message with the data, and an empty one the other way. */
static void exchange_messages(enum fs_action action, int bytes)
{
    (void)action;
    MPI_Send(local, bytes, MPI_BYTE, partner, MORE, MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_BYTE, partner, MORE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void answer_messages(int bytes)
{
    for (MPI_Status status;;) {
        MPI_Recv(local, bytes, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == ENOUGH)
            return;
        MPI_Send(NULL, 0, MPI_BYTE, 0, MORE, MPI_COMM_WORLD);
    }
}

struct figure {
    double nanoseconds;
    bool by_rdma; /* the last sample was */
};

/* Each sample follows a put of new data, which keeps the cache from helping a get. */
static struct figure measure(void (*move)(enum fs_action, int), enum fs_action action, int bytes)
{
    int64_t samples[MOST_SAMPLES];
    int count = 0;
    bool by_rdma = false;
    for (const int64_t end = fs_now() + BUDGET;
         count < LEAST_SAMPLES || (count < MOST_SAMPLES && fs_now() < end); count++) {
        memset(local, count, bytes);
        move(FS_PUT, bytes);
        const int64_t before = runtime->backend.traffic().rdma_transfers, start = fs_now();
        move(action, bytes);
        samples[count] = fs_now() - start;
        by_rdma = runtime->backend.traffic().rdma_transfers > before;
    }
    qsort(samples, count, sizeof *samples, compare);
    const int64_t median = samples[count / 2];
    return (struct figure){(double)median, by_rdma};
}

struct row {
    struct figure put, get, message;
};

/* Collective. Only rank 0's result has figures. */
static struct row measure_row(int bytes)
{
    struct row row = {0};
    if (fs_job.rank == 0) {
        row.put = measure(transfer, FS_PUT, bytes);
        row.get = measure(transfer, FS_GET, bytes);
    }
    trials_barrier(runtime);
    if (fs_job.rank == 0) {
        row.message = measure(exchange_messages, FS_PUT, bytes);
        MPI_Send(NULL, 0, MPI_BYTE, partner, ENOUGH, MPI_COMM_WORLD);
    } else if (fs_job.rank == partner) {
        answer_messages(bytes);
    }
    trials_barrier(runtime);
    return row;
}

static void note_speed(void)
{
    verdict_step("measuring latency");
    const struct row word = measure_row(WORD);
    verdict_step("measuring bandwidth");
    const struct row block = measure_row(BLOCK);
    summary_add("  1 MiB went by RDMA: put %s, get %s\n", block.put.by_rdma ? "yes" : "no",
                block.get.by_rdma ? "yes" : "no");
    summary_add("  %-15s %10s %10s %22s\n", "", "put", "get", "MPI message and reply");
    summary_add("  %-15s %10.2f %10.2f %22.2f\n", "8 B, in us", word.put.nanoseconds / 1e3,
                word.get.nanoseconds / 1e3, word.message.nanoseconds / 1e3);
    if (fs_job.rank == 0)
        summary_add("  %-15s %10.1f %10.1f %22.1f\n", "1 MiB, in MB/s",
                    BLOCK * 1e3 / block.put.nanoseconds, BLOCK * 1e3 / block.get.nanoseconds,
                    BLOCK * 1e3 / block.message.nanoseconds);
}

void note_figures(const struct fs_runtime *opened)
{
    runtime = opened;
    verdict_step("looking at the adapters");
    partner = choose_partner();
    note_adapters(0);
    if (partner == INT_MAX)
        return;
    if (fs_job.hosts > 1)
        note_adapters(partner);
    const bool takes_part = fs_job.rank == 0 || fs_job.rank == partner;
    const struct fs_window_spec spec = {
        .memory = FS_ALLOCATED, .size = takes_part ? BLOCK : WORD, .unit = 1};
    if (!(window = runtime->backend.create(MPI_COMM_WORLD, &spec)))
        return;
    summary_add("from rank 0 to rank %d:\n", partner);
    verdict_step("waking the thread");
    note_waking();
    note_speed();
    runtime->backend.destroy(window);
}
