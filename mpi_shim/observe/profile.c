/* Counts and times the back end's operations, and prints the sums. */
#include "mpi_shim/observe/profile.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { WAIT = FS_ACTIONS, FLUSH, LOCK, UNLOCK, SIGNAL, CREATE, DESTROY, SEND, OPERATIONS };
enum { ANY_PATH = FS_MOST_PATHS, SIZES = 6 };
enum { CALLS, BYTES, TIME, FIRST_SIZE, COLUMNS = FIRST_SIZE + SIZES };

static struct fs_backend inner;
static const struct fs_sync_ops *inner_sync;
static _Atomic int64_t totals[OPERATIONS][FS_MOST_PATHS + 1][COLUMNS];

static void add(_Atomic int64_t *total, int64_t amount)
{
    atomic_fetch_add_explicit(total, amount, memory_order_relaxed);
}

/* Sizes go in classes of up to 64 B, 1 KiB, 16 KiB, 256 KiB, 4 MiB, and more. */
static void record(int operation, int path, int64_t bytes, int64_t start)
{
    _Atomic int64_t *row = totals[operation][path];
    int class = 0;
    while (class < SIZES - 1 && bytes > INT64_C(64) << 4 * class)
        class ++;
    add(&row[TIME], fs_now() - start);
    add(&row[CALLS], 1);
    add(&row[BYTES], bytes);
    add(&row[FIRST_SIZE + class], bytes > 0);
}

static fs_ticket transfer(struct fs_window *window, const struct fs_transfer *transfer)
{
    const int64_t start = fs_now();
    const fs_ticket ticket = inner.transfer(window, transfer);
    record(transfer->action, inner.path_of(window, transfer->rank), transfer->target->size, start);
    return ticket;
}

static void wait(int peer, fs_ticket ticket)
{
    const int64_t start = fs_now();
    inner.wait(peer, ticket);
    record(WAIT, ANY_PATH, 0, start);
}

static void flush(int peer)
{
    const int64_t start = fs_now();
    inner.flush(peer);
    record(FLUSH, ANY_PATH, 0, start);
}

static void lock(struct fs_window *window, int rank, enum fs_lock_mode mode,
                 const struct fs_transfer *first, bool release)
{
    const int64_t start = fs_now();
    inner_sync->lock(window, rank, mode, first, release);
    record(LOCK, inner.path_of(window, rank), 0, start);
    /* Its time is part of the lock's. */
    if (first)
        record(first->action, inner.path_of(window, rank), first->target->size, fs_now());
}

static void unlock(struct fs_window *window, int rank, enum fs_lock_mode mode)
{
    const int64_t start = fs_now();
    inner_sync->unlock(window, rank, mode);
    record(UNLOCK, inner.path_of(window, rank), 0, start);
}

static void send_signal(struct fs_window *window, int rank, int counter)
{
    const int64_t start = fs_now();
    inner_sync->signal(window, rank, counter);
    record(SIGNAL, inner.path_of(window, rank), 0, start);
}

static struct fs_window *create(MPI_Comm comm, const struct fs_window_spec *spec)
{
    const int64_t start = fs_now();
    struct fs_window *window = inner.create(comm, spec);
    if (window)
        window->copyable = false;
    record(CREATE, ANY_PATH, window ? spec->size : 0, start);
    return window;
}

static void destroy(struct fs_window *window)
{
    const int64_t start = fs_now();
    inner.destroy(window);
    record(DESTROY, ANY_PATH, 0, start);
}

void fs_profile_wrap(struct fs_runtime *runtime)
{
    static struct fs_sync_ops sync;
    memset((void *)totals, 0, sizeof totals);
    inner = runtime->backend;
    runtime->backend.transfer = transfer;
    runtime->backend.wait = wait;
    runtime->backend.flush = flush;
    runtime->backend.create = create;
    runtime->backend.destroy = destroy;
    inner_sync = runtime->sync;
    if (!inner_sync)
        return;
    sync = *inner_sync;
    sync.lock = lock;
    sync.unlock = unlock;
    sync.signal = send_signal;
    runtime->sync = &sync;
}

void fs_profile_report(void)
{
    static const char *const operations[OPERATIONS] = {
        "put",  "get",    "accumulate", "fetch-op", "wait", "flush",
        "lock", "unlock", "signal",     "allocate", "free", "send"};
    int64_t sums[OPERATIONS][FS_MOST_PATHS + 1][COLUMNS];
    const struct fs_traffic traffic = inner.traffic();
    totals[SEND][traffic.path][CALLS] = traffic.messages;
    totals[SEND][traffic.path][BYTES] = traffic.bytes;
    PMPI_Reduce((void *)totals, sums, sizeof sums / sizeof(int64_t), MPI_INT64_T, MPI_SUM, 0,
                fs_job.comm);
    if (fs_job.rank != 0)
        return;
    fs_say("profile, summed over %d ranks; the last six columns count calls by size", fs_job.size);
    fprintf(stderr, "%-10s %-8s %11s %15s %10s %9s %9s %9s %9s %9s %9s\n", "operation", "path",
            "calls", "bytes", "seconds", "<=64", "<=1K", "<=16K", "<=256K", "<=4M", "more");
    for (int operation = 0; operation < OPERATIONS; operation++) {
        for (int path = 0; path <= FS_MOST_PATHS; path++) {
            const int64_t *row = sums[operation][path];
            if (row[CALLS] == 0)
                continue;
            fprintf(stderr, "%-10s %-8s %11" PRId64 " %15" PRId64 " %10.6f", operations[operation],
                    path == ANY_PATH ? "-" : inner.path_names[path], row[CALLS], row[BYTES],
                    (double)row[TIME] / FS_SECOND);
            for (int class = 0; class < SIZES; class ++)
                fprintf(stderr, " %9" PRId64, row[FIRST_SIZE + class]);
            fputc('\n', stderr);
        }
    }
}
