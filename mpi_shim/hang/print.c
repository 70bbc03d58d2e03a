/* Builds each line piece by piece. However large the job, a list of ranks is cut short. */
#include "mpi_shim/hang/print.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/text.h"
#include "strided/layout.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RUNS_SHOWN = 12, MOST_GROUPS_SHOWN = 20 };

struct line {
    char text[1024];
};

#define add(line, ...) fs_append((line)->text, sizeof((line)->text), __VA_ARGS__)

/* Such as "rank 3" or "ranks 0-2, 7". Empties the set. */
static void add_ranks(struct line *line, struct fs_peer_set *ranks)
{
    int hidden = 0;
    add(line, ranks->run_count == 1 && ranks->runs->count == 1 ? "rank" : "ranks");
    for (int i = 0; i < ranks->run_count; i++) {
        const struct fs_peer_run run = ranks->runs[i];
        if (i >= MOST_RUNS_SHOWN)
            hidden += run.count;
        else if (run.count == 1)
            add(line, "%s %d", i ? "," : "", run.first);
        else
            add(line, "%s %d-%d", i ? "," : "", run.first, run.first + run.count - 1);
    }
    if (hidden)
        add(line, " and %d more", hidden);
    free(ranks->runs);
    *ranks = (struct fs_peer_set){0};
}

static void add_window(struct line *line, const struct fs_status *status)
{
    if (*status->window_name)
        add(line, "window \"%s\"", status->window_name);
    else
        add(line, "window %d", status->window);
}

static bool names_another_call(const struct fs_status *status)
{
    return *status->call && strcmp(status->call, status->what) != 0;
}

/* Such as " in MPI_Put for a shared lock on rank 1 of window 2". */
static void add_wait(struct line *line, const struct fs_status *status)
{
    if (*status->call || !status->has_words)
        add(line, " in %s", *status->call ? status->call : status->what);
    if (status->need == FS_NEEDS_MUTEX) {
        add(line, " for mutex %d of rank %d", status->resource.index,
            fs_world_rank_of(status->resource.host));
        return;
    }
    if (status->need == FS_NEEDS_LOCK)
        add(line, " for %s lock on rank %d", status->exclusive ? "an exclusive" : "a shared",
            fs_world_rank_of(status->resource.host));
    else if (status->has_words && strcmp(status->call, status->what) != 0)
        add(line, " for %s", status->what);
    if (status->need == FS_NEED_UNKNOWN && status->peer >= 0)
        add(line, " with rank %d", fs_world_rank_of(status->peer));
    /* A window that is being created has neither a name nor a number that the program knows. */
    if (status->window >= 0 && status->kind != FS_WAIT_CREATION) {
        add(line, status->need == FS_NEEDS_LOCK ? " of " : " on ");
        add_window(line, status);
    }
    if (status->behind_writer)
        add(line, ", behind a queued writer");
}

/* The words between a wait and the ranks that it needs. */
static const char *relation_of(const struct fs_status *status)
{
    if (fs_status_wants_lock(status))
        return ", held by ";
    return status->uncertain ? ", missing some of " : ", missing ";
}

void fs_print_own_wait(const struct fs_status *status)
{
    struct line line = {""};
    add(&line, "still waiting after %.1f s for %s", (double)status->waited / FS_SECOND,
        status->what);
    const bool knows_ranks = fs_job.is_world || fs_progress_may_call_mpi();
    if (status->peer >= 0 && knows_ranks)
        add(&line, ", peer rank %d", fs_world_rank_of(status->peer));
    if (status->window >= 0)
        add(&line, ", window %d", status->window);
    if (*status->window_name)
        add(&line, " \"%s\"", status->window_name);
    if (names_another_call(status))
        add(&line, ", in %s", status->call);

    struct fs_peer_set ranks = {0};
    const struct fs_peer_run *runs = fs_status_runs(status);
    for (int i = 0; i < status->run_count && knows_ranks && status->need != FS_NEEDS_MEMBERS; i++)
        for (int peer = runs[i].first; peer < runs[i].first + runs[i].count; peer++)
            fs_peer_set_add(&ranks, fs_world_rank_of(peer));
    if (ranks.run_count > 0) {
        add(&line, "%s", status->need == FS_NEEDS_MUTEX ? ", behind " : relation_of(status));
        add_ranks(&line, &ranks);
    }
    fs_say("%s", line.text);
}

static void add_waiters(struct line *line, const struct fs_wait_group *group, int left_out)
{
    struct fs_peer_set ranks = {0};
    for (int i = 0; i < group->waiter_count; i++)
        if (group->waiters[i] != left_out)
            fs_peer_set_add(&ranks, fs_world_rank_of(group->waiters[i]));
    add_ranks(line, &ranks);
}

static void add_blockers(struct line *line, const struct fs_wait_group *group, int left_out)
{
    struct fs_peer_set ranks = {0};
    for (int i = 0; i < group->blocker_count; i++)
        if (group->blockers[i].peer != left_out)
            fs_peer_set_add(&ranks, fs_world_rank_of(group->blockers[i].peer));
    add_ranks(line, &ranks);
}

void fs_print_cycle(const struct fs_wait_graph *graph, const int *cycle, int length)
{
    bool threaded = false;
    for (int i = 0; i < length; i++)
        threaded |= graph->statuses[cycle[i]]->threaded;
    fs_say("%sdeadlock of %d rank%s%s:", threaded ? "possible " : "", length, fs_plural(length),
           threaded ? ", unless another of their threads ends it" : "");
    for (int i = 0; i < length; i++) {
        const int peer = cycle[i], next = cycle[(i + 1) % length];
        const struct fs_wait_group *group = graph->group_of[peer];
        struct line line = {""};
        add(&line, "  rank %d waits", fs_world_rank_of(peer));
        add_wait(&line, graph->statuses[peer]);
        add(&line, "%srank %d", relation_of(group->status), fs_world_rank_of(next));
        if (group->blocker_count > 1) {
            add(&line, " and ");
            add_blockers(&line, group, next);
        }
        if (group->waiter_count > 1) {
            add(&line, group->waiter_count > 2 ? "; so do " : "; so does ");
            add_waiters(&line, group, peer);
        }
        fs_say("%s", line.text);
    }
}

/* Of the ranks that a group waits for, one that does not answer is the likeliest cause. */
static int chief_blocker(const struct fs_wait_graph *graph, const struct fs_wait_group *group)
{
    for (int i = 0; i < group->blocker_count; i++)
        if (!graph->statuses[group->blockers[i].peer])
            return group->blockers[i].peer;
    if (group->blocker_count > 0)
        return group->blockers->peer;
    return group->status->need == FS_NEEDS_MEMBERS ? -1 : group->status->peer;
}

static void print_group(const struct fs_wait_graph *graph, const struct fs_wait_group *group)
{
    struct line line = {"  "};
    add_waiters(&line, group, -1);
    add(&line, " %s %.1f s", group->waiter_count > 1 ? "have waited up to" : "has waited",
        (double)group->longest_wait / FS_SECOND);
    add_wait(&line, group->status);
    if (group->blocker_count > 0) {
        add(&line, "%s", relation_of(group->status));
        add_blockers(&line, group, -1);
    }
    const int chief = chief_blocker(graph, group);
    if (chief >= 0 && graph->statuses[chief]) {
        add(&line, "; rank %d waits", fs_world_rank_of(chief));
        add_wait(&line, graph->statuses[chief]);
    } else if (chief >= 0) {
        add(&line, "; rank %d does not answer", fs_world_rank_of(chief));
    }
    fs_say("%s", line.text);
}

static void print_silent_ranks(const struct fs_wait_graph *graph)
{
    struct fs_peer_set ranks = {0};
    for (int peer = 0; peer < graph->peer_count; peer++)
        if (!graph->statuses[peer])
            fs_peer_set_add(&ranks, fs_world_rank_of(peer));
    if (ranks.run_count == 0)
        return;
    struct line line = {""};
    add_ranks(&line, &ranks);
    fs_say("  no answer from %s: computing, stopped, or inside the MPI library", line.text);
}

static int longest_first(const void *a, const void *b)
{
    return fs_order(((const struct fs_wait_group *)b)->longest_wait,
                    ((const struct fs_wait_group *)a)->longest_wait);
}

void fs_print_waits(const struct fs_wait_graph *graph)
{
    struct fs_wait_group *groups = fs_calloc(graph->group_count, sizeof *groups);
    int count = 0, waiters = 0;
    for (int i = 0; i < graph->group_count; i++) {
        if (!graph->groups[i].in_deadlock) {
            groups[count++] = graph->groups[i];
            waiters += graph->groups[i].waiter_count;
        }
    }
    qsort(groups, count, sizeof *groups, longest_first);
    if (count > 0)
        fs_say("%d %sof %d ranks %s waiting:", waiters, count < graph->group_count ? "more " : "",
               graph->peer_count, waiters == 1 ? "is" : "are");
    for (int i = 0; i < count && i < MOST_GROUPS_SHOWN; i++) {
        print_group(graph, &groups[i]);
        waiters -= groups[i].waiter_count;
    }
    if (waiters > 0)
        fs_say("  and %d more, in shorter waits", waiters);
    if (count > 0)
        print_silent_ranks(graph);
    free(groups);
}

void fs_end_job_after_timeout(void)
{
    if (fs_settings.on_timeout == FS_ON_TIMEOUT_ABORT)
        fs_die("ending the job, because FARSIDE_ON_TIMEOUT=abort");
}
