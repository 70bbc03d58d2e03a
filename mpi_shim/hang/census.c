/* Asks, answers and concludes.
 *
 * Nobody knows in advance which ranks are waiting, so any may start a census. Each asks the ranks
 * that follow it, slowly at first, and gives way when a lower rank asks it. When many start
 * together, all but the lowest so stop after a few questions. */
#include "mpi_shim/hang/census.h"

#include "mpi_shim/hang/graph.h"
#include "mpi_shim/hang/messages.h"
#include "mpi_shim/hang/print.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <stdlib.h>
#include <string.h>

/* A round ends when all have answered, or this long after its last question or answer. */
static const int64_t ANSWER_TIME = FS_SECOND / 2;
/* The rounds are a quarter of the wait apart, within these bounds. That lets a grant or a signal
 * that was on its way in the first arrive before the second. */
static const int64_t SHORTEST_PAUSE = FS_SECOND / 2, LONGEST_PAUSE = 5 * FS_SECOND;
/* Generous, for telling the others how long to hold back their own census. */
static const int64_t TIME_PER_RANK = 200 * FS_MICROSECOND;
enum { MOST_QUESTIONS_AT_ONCE = 64 };

static struct {
    enum { NO_CENSUS, FIRST_ROUND, PAUSE, SECOND_ROUND } phase;
    int64_t pause, deadline;
    int passed; /* the ranks after this one that the round has asked or skipped */
    int unanswered;
    bool wants_held;
    /* By peer, and null for one that has not answered. */
    struct fs_status **earlier, **latest;
} census;

static int64_t round_number;
/* Another rank's census may go on until then. */
static int64_t others_until;

static void free_statuses(struct fs_status **statuses)
{
    for (int peer = 0; statuses && peer < fs_job.size; peer++)
        free(statuses[peer]);
    free(statuses);
}

void fs_census_abandon(void)
{
    free_statuses(census.earlier);
    free_statuses(census.latest);
    memset(&census, 0, sizeof census);
}

static void file_status(int peer, struct fs_status *status)
{
    status->steady =
        census.earlier && census.earlier[peer] && census.earlier[peer]->serial == status->serial;
    census.latest[peer] = status;
}

static void answer(const struct fs_wait *wait, int peer, const struct fs_hang_message *question)
{
    struct fs_status *status = fs_status_of(wait, question->wants_held);
    fs_hang_send(peer, (struct fs_hang_message){.type = FS_ANSWER, .subject = question->subject},
                 status, fs_status_bytes(status));
    free(status);
    others_until = fs_now() + question->duration;
    if (peer < fs_job.rank)
        fs_census_abandon();
}

static void take_answer(int peer, const struct fs_hang_message *message)
{
    if (message->subject != round_number || census.phase == NO_CENSUS)
        return;
    const struct fs_status *status = (const struct fs_status *)(message + 1);
    const size_t bytes = fs_status_bytes(status);
    file_status(peer, memcpy(fs_calloc(1, bytes), status, bytes));
    census.unanswered--;
    if (census.phase != PAUSE)
        census.deadline = fs_now() + ANSWER_TIME;
}

static void take_verdict(struct fs_wait *wait, const struct fs_hang_message *verdict)
{
    others_until = 0;
    if (verdict->subject != wait->serial)
        return;
    wait->wants_check = false;
    wait->overdue &= !verdict->explained;
    wait->in_deadlock |= verdict->in_deadlock;
}

static void take(void *wait, int peer, const struct fs_hang_message *message)
{
    if (message->type == FS_QUESTION)
        answer(wait, peer, message);
    else if (message->type == FS_ANSWER)
        take_answer(peer, message);
    else
        take_verdict(wait, message);
}

static void begin_round(const struct fs_wait *wait, int64_t now)
{
    census.earlier = census.latest;
    census.latest = fs_calloc(fs_job.size, sizeof(struct fs_status *));
    census.phase = census.earlier ? SECOND_ROUND : FIRST_ROUND;
    census.passed = census.unanswered = 0;
    census.deadline = now + ANSWER_TIME;
    round_number++;
    for (int peer = 0; census.earlier && peer < fs_job.size; peer++) {
        const struct fs_status *status = census.earlier[peer];
        census.wants_held |= status && fs_status_wants_lock(status);
    }
    file_status(fs_job.rank, fs_status_of(wait, census.wants_held));
}

static void ask_some(int64_t now)
{
    const struct fs_hang_message question = {.type = FS_QUESTION,
                                             .subject = round_number,
                                             .duration = census.pause + 4 * ANSWER_TIME +
                                                         fs_job.size * TIME_PER_RANK,
                                             .wants_held = census.wants_held};
    int64_t left = fs_clamp(census.passed / 4, 1, MOST_QUESTIONS_AT_ONCE);
    while (left > 0 && census.passed < fs_job.size - 1) {
        const int peer = (int)(((int64_t)fs_job.rank + ++census.passed) % fs_job.size);
        if (census.earlier && !census.earlier[peer])
            continue;
        fs_hang_send(peer, question, NULL, 0);
        census.unanswered++;
        census.deadline = now + ANSWER_TIME;
        left--;
    }
}

static void send_verdicts(struct fs_wait *wait, const struct fs_wait_graph *graph, bool explained)
{
    for (int peer = 0; peer < fs_job.size; peer++) {
        const struct fs_status *status = census.latest[peer];
        if (!status)
            continue;
        const struct fs_hang_message verdict = {.type = FS_VERDICT,
                                                .subject = status->steady ? status->serial : 0,
                                                .explained = explained,
                                                .in_deadlock = graph->group_of[peer]->in_deadlock};
        if (peer == fs_job.rank)
            take_verdict(wait, &verdict);
        else
            fs_hang_send(peer, verdict, NULL, 0);
    }
}

static void conclude(struct fs_wait *wait)
{
    bool overdue = false;
    for (int peer = 0; peer < fs_job.size; peer++)
        overdue |= census.latest[peer] && census.latest[peer]->overdue;
    struct fs_wait_graph graph;
    fs_wait_graph_build(&graph, census.latest, fs_job.size);
    const bool deadlock = fs_wait_graph_find_cycles(&graph, false, fs_print_cycle);
    if (overdue)
        fs_wait_graph_find_cycles(&graph, true, fs_print_cycle);
    if (overdue || deadlock)
        fs_print_waits(&graph);
    if (deadlock && fs_settings.on_deadlock == FS_ON_DEADLOCK_ABORT)
        fs_die("ending the job, because FARSIDE_ON_DEADLOCK=abort");
    if (overdue)
        fs_end_job_after_timeout();
    send_verdicts(wait, &graph, overdue);
    fs_wait_graph_free(&graph);
    fs_census_abandon();
}

bool fs_census_advance(struct fs_wait *wait, int64_t now)
{
    fs_hang_receive(take, wait);
    if (census.phase == NO_CENSUS) {
        if (!(wait->wants_check || wait->overdue) || now < others_until)
            return false;
        census.pause = fs_clamp((now - wait->start) / 4, SHORTEST_PAUSE, LONGEST_PAUSE);
        begin_round(wait, now);
    }
    if (census.phase == PAUSE) {
        if (now > census.deadline)
            begin_round(wait, now);
    } else if (census.passed < fs_job.size - 1) {
        ask_some(now);
    } else if (census.unanswered == 0 || now > census.deadline) {
        if (census.phase == SECOND_ROUND) {
            conclude(wait);
            return false;
        }
        census.phase = PAUSE;
        census.deadline = now + census.pause;
    }
    return true;
}
