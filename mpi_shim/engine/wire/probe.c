/* Each rank probes only the next one, so the cost does not grow with the job. Between hosts,
 * node-mates skip that. */
#include "mpi_shim/engine/wire/probe.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/progress/progress.h"
#include "mpi_shim/runtime/settings.h"

#include <poll.h>
#include <string.h>

static bool answered, armed;
static int64_t deadline;
static const char *(*wire_failure)(void);

static void send_probe(enum fs_lane lane, int peer)
{
    struct fs_buffer *buffer = fs_buffer_take(lane, peer);
    memset(buffer->data, 0, buffer->used = sizeof(int64_t));
    fs_wire->send(buffer);
}

static bool take_probe(enum fs_lane lane, int peer, const struct fs_message *message)
{
    (void)message;
    if (lane == FS_BATCHES)
        send_probe(FS_REPLIES, peer);
    answered |= lane == FS_REPLIES;
    return true;
}

static bool wait_is_over(void) { return answered || wire_failure() || fs_now() > deadline; }

static bool poll_for_answer(void *unused)
{
    (void)unused;
    fs_wire->progress();
    return wait_is_over();
}

static bool poll_for_request(void *request)
{
    int done;
    fs_wire->progress();
    FS_NEXT(PMPI_Test)(request, &done, MPI_STATUS_IGNORE);
    return done;
}

static void finish(MPI_Request *request)
{
    fs_await(poll_for_request, request, fs_waiting_for(FS_WAIT_WIRE_VERDICT, -1, -1));
}

/* Collective. Serves the wire meanwhile. */
static int worst_of_all(int own)
{
    MPI_Request request;
    PMPI_Iallreduce(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_MAX, fs_job.comm, &request);
    finish(&request);
    return own;
}

/* Like the progress thread, this leaves an armed wire alone until its descriptor is readable. */
static bool sleep_for_answer(void *unused)
{
    (void)unused;
    if (!armed || poll(&(struct pollfd){fs_wire->descriptor(), POLLIN, 0}, 1, 0) > 0) {
        fs_wire->progress();
        armed = !fs_wire->has_backlog() && fs_wire->arm();
    }
    return wait_is_over();
}

static bool fall_asleep(void *unused) { return sleep_for_answer(unused) || armed; }

/* Tells `waker` through MPI that this rank sleeps. Returns whether its message then woke it. */
static bool is_woken_by(int waker)
{
    const struct fs_awaited awaited = fs_waiting_for(FS_WAIT_WIRE_TRIAL, waker, -1);
    answered = armed = false;
    deadline = fs_now() + FS_PROBE_SECONDS * FS_SECOND;
    fs_await(fall_asleep, NULL, awaited);
    MPI_Request request;
    PMPI_Isend(NULL, 0, MPI_BYTE, waker, 0, fs_job.comm, &request);
    fs_await(sleep_for_answer, NULL, awaited);
    const bool woken = answered;
    finish(&request);
    return woken;
}

static void wake(int sleeper)
{
    MPI_Request request;
    PMPI_Irecv(NULL, 0, MPI_BYTE, sleeper, 0, fs_job.comm, &request);
    finish(&request);
    send_probe(FS_REPLIES, sleeper);
}

/* A rank's own send might wake it, so the ranks take turns: the even ones sleep first. Either
 * neighbour may be -1. */
static bool oversleeps(int previous, int next)
{
    const bool sleeps_first = fs_job.rank % 2 == 0;
    if (next >= 0 && !sleeps_first)
        wake(next);
    const bool overslept = previous >= 0 && !is_woken_by(previous);
    if (next >= 0 && sleeps_first)
        wake(next);
    worst_of_all(0);
    return overslept;
}

/* Collective. Returns the rank that is `step` further round the ring, or -1 if the two skip the
 * probe. */
static int neighbour(int step)
{
    const int ahead = (fs_job.rank + fs_job.size + step) % fs_job.size;
    const int behind = (fs_job.rank + fs_job.size - step) % fs_job.size;
    int node;
    PMPI_Sendrecv(&fs_job.first_on_node, 1, MPI_INT, behind, 0, &node, 1, MPI_INT, ahead, 0,
                  fs_job.comm, MPI_STATUS_IGNORE);
    return ahead == fs_job.rank || (fs_job.hosts > 1 && node == fs_job.first_on_node) ? -1 : ahead;
}

struct fs_probe fs_wire_probe(const struct fs_wire *wire, const char *(*failure)(void))
{
    fs_wire_start(wire, take_probe);
    answered = false;
    wire_failure = failure;
    const int next = neighbour(1), previous = neighbour(-1);
    if (next >= 0) {
        send_probe(FS_BATCHES, next);
        deadline = fs_now() + FS_PROBE_SECONDS * FS_SECOND;
        fs_await(poll_for_answer, NULL, fs_waiting_for(FS_WAIT_WIRE_TRIAL, next, -1));
    }
    struct fs_probe probe = {.peer = next, .previous = previous, .answered = answered};
    const bool all_answered = !worst_of_all(next >= 0 && !answered);
    const bool thread_sleeps = wire->arm && fs_settings.progress != FS_PROGRESS_NONE &&
                               fs_settings.progress != FS_PROGRESS_SPIN;
    if (all_answered && thread_sleeps)
        probe.overslept = oversleeps(previous, next);
    return probe;
}

/* An adapter needs microseconds, whatever the target's processor is doing. The polls are counted
 * too, in case this rank was kept from running. */
enum { UNAIDED_SECONDS = 1, UNAIDED_POLLS = 100 };

/* These outlast a probe that is stuck. */
static struct fs_rdma_pending pending;
static int64_t exposed_word, source_word, result_word;
static int polls;

struct exposure {
    int64_t address;
    struct fs_pinned pinned;
};

static bool poll_for_transfers(void *unused)
{
    (void)unused;
    fs_wire->progress();
    return pending.count == 0 || (++polls > UNAIDED_POLLS && fs_now() > deadline);
}

static bool transfers_end_within(int seconds)
{
    polls = 0;
    deadline = fs_now() + seconds * FS_SECOND;
    fs_await(poll_for_transfers, NULL, fs_waiting_for(FS_WAIT_WIRE_TRIAL, pending.peer, -1));
    return pending.count == 0;
}

static void put_and_get(const struct fs_rdma_ops *rdma, int64_t address, void *key)
{
    rdma->put(&pending, &source_word, sizeof source_word, address, key);
    rdma->flush(&pending);
    rdma->get(&pending, &result_word, sizeof result_word, address, key);
}

/* Collective. `key` is null on a rank that probes nobody. */
static enum fs_rdma_verdict try_transfers(const struct fs_rdma_ops *rdma, int64_t address,
                                          void *key)
{
    /* The target may have to help to set up the connection. */
    if (key)
        put_and_get(rdma, address, key);
    if (worst_of_all(!transfers_end_within(FS_PROBE_SECONDS) || wire_failure()))
        return FS_RDMA_STUCK;
    /* An origin serves the wire as it waits, so the ranks take turns. */
    bool needs_target = false;
    for (int turn = 0; turn < 2; turn++) {
        PMPI_Barrier(fs_job.comm);
        if (key && fs_job.rank % 2 == turn) {
            put_and_get(rdma, address, key);
            needs_target = !transfers_end_within(UNAIDED_SECONDS);
        }
    }
    PMPI_Barrier(fs_job.comm);
    if (!transfers_end_within(FS_PROBE_SECONDS) || wire_failure())
        return worst_of_all(FS_RDMA_STUCK);
    return worst_of_all(needs_target ? FS_RDMA_EMULATED : FS_RDMA_CARRIED);
}

static int or_nobody(int peer) { return peer < 0 ? MPI_PROC_NULL : peer; }

enum fs_rdma_verdict fs_wire_probe_rdma(const struct fs_rdma_ops *rdma, struct fs_probe probe)
{
    struct exposure own = {.address = (intptr_t)&exposed_word}, next = {0};
    const bool is_pinned = rdma->pin(&exposed_word, sizeof exposed_word, &own.pinned);
    enum fs_rdma_verdict verdict = FS_RDMA_UNREGISTERED;
    if (!worst_of_all(!is_pinned)) {
        PMPI_Sendrecv(&own, sizeof own, MPI_BYTE, or_nobody(probe.previous), 0, &next, sizeof next,
                      MPI_BYTE, or_nobody(probe.peer), 0, fs_job.comm, MPI_STATUS_IGNORE);
        pending = (struct fs_rdma_pending){.peer = probe.peer};
        void *key = probe.peer < 0
                        ? NULL
                        : rdma->unpack_key(probe.peer, next.pinned.key, next.pinned.key_bytes);
        if (!worst_of_all(probe.peer >= 0 && !key))
            verdict = try_transfers(rdma, next.address, key);
        if (key && pending.count == 0)
            rdma->free_key(key);
    }
    if (is_pinned)
        rdma->unpin(&own.pinned);
    return verdict;
}
