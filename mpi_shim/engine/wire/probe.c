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
    MPI_Request barrier;
    PMPI_Ibarrier(fs_job.comm, &barrier);
    finish(&barrier);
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
    struct fs_probe probe = {.peer = next, .answered = answered};
    int all_answered = next < 0 || answered;
    MPI_Request request;
    PMPI_Iallreduce(MPI_IN_PLACE, &all_answered, 1, MPI_INT, MPI_MIN, fs_job.comm, &request);
    finish(&request);
    const bool thread_sleeps = wire->arm && fs_settings.progress != FS_PROGRESS_NONE &&
                               fs_settings.progress != FS_PROGRESS_SPIN;
    if (all_answered && thread_sleeps)
        probe.overslept = oversleeps(previous, next);
    return probe;
}
