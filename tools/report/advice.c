/* One rule for each common way of losing time. A rule speaks only if that time matters. */
#include "tools/report/advice.h"

#include "mpi_shim/runtime/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double LEAST_PERCENT = 5;
/* Up to this size, a transfer between nodes costs its latency and little more. */
static const double SMALL_BYTES = 4096;

__attribute__((format(printf, 3, 4))) static void offer(struct advice *advice, double percent,
                                                        const char *format, ...)
{
    if (percent < LEAST_PERCENT || advice->count == MOST_ADVICE)
        return;
    struct piece *piece = &advice->pieces[advice->count++];
    piece->percent = percent;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece->text, sizeof piece->text, format, arguments);
    va_end(arguments);
}

static double percent_in(const struct fs_summary *summary, enum fs_cost cost)
{
    return fs_percent(summary, summary->costs[cost].seconds);
}

/* Of the labelled windows, the one that has the most of a cost. */
static const char *window_with_most(const struct fs_summary *summary, enum fs_cost cost)
{
    const struct fs_window_summary *found = NULL;
    for (int i = 0; i < summary->windows.count && i < FS_LABELLED; i++)
        if (!found || summary->windows.rows[i]->costs[cost].seconds > found->costs[cost].seconds)
            found = summary->windows.rows[i];
    return found ? found->label : "no window";
}

/* What the job's owner can do about a target that answers late. */
static const char *quicker_answers(const struct fs_summary *summary)
{
    if (summary->conditions & FS_RAN_CROWDED)
        return "Start fewer ranks on each host, or bind them to cores of their own: some share a "
               "core.";
    if (summary->hosts == 1)
        return "Try fewer ranks.";
    if (summary->conditions & FS_RAN_WITHOUT_THREAD)
        return "Set FARSIDE_PROGRESS=thread, so that a rank answers while it computes.";
    return "Use fewer hosts with more ranks on each, or leave a core free for each rank's progress "
           "thread and set FARSIDE_PROGRESS=spin.";
}

static void on_balance(const struct fs_summary *summary, struct advice *advice)
{
    const double percent =
        percent_in(summary, FS_COST_BARRIER) + percent_in(summary, FS_COST_EPOCH) +
        percent_in(summary, FS_COST_COLLECTIVE) + percent_in(summary, FS_COST_MESSAGE);
    const struct fs_spread *work = &summary->spread[FS_PART_WORK];
    const struct fs_window_summary *site = summary->sites.count ? summary->sites.rows[0] : NULL;
    char where[sizeof site->label + 64] = "";
    if (site && site->identity.site.frames[0] &&
        fs_percent(summary, site->all.seconds) >= percent / 10)
        snprintf(where, sizeof where, " The costliest call site, with %.0f%% of the time, is %s.",
                 fs_percent(summary, site->all.seconds), site->label);
    const char *placement = summary->conditions & FS_RAN_CROWDED ? quicker_answers(summary)
                            : summary->slow_rank >= 0
                                ? "See whether its host or core is slower, or busy with something "
                                  "else, and place it elsewhere."
                                : "Bind each rank to a core, and try fewer ranks or fewer hosts: "
                                  "the problem may be too small for this many.";
    if (summary->slow_rank >= 0)
        offer(advice, fs_percent(summary, summary->spread[FS_PART_RANKS].mean * summary->known),
              "The other ranks wait for rank %d. %s In the source, give it less work: even shares "
              "would save up to %s s.%s",
              summary->slow_rank, placement, fs_seconds_text(work->most - work->mean).chars, where);
    else
        offer(advice, percent,
              "Barriers, fences, collectives and messages take %.0f%% of the time, and no one rank "
              "is slow throughout. %s In the source, even out the work within each phase, or "
              "synchronise less often.%s",
              percent, placement, where);
}

/* What the job's owner can do about the transfers on a path. */
static const char *setting_for(const struct fs_summary *summary, const char *path)
{
    if (strcmp(path, "shared") == 0 || strcmp(path, "cross") == 0)
        return "They are copies in memory already. Bind each rank to a core, and try fewer ranks "
               "on each host, so that each has more of the memory's bandwidth.";
    if (summary->hosts > 1)
        return quicker_answers(summary);
    return strcmp(path, "native") == 0
               ? "On one host, FARSIDE_BACKEND=engine makes them plain copies."
               : "On one host they should go through shared memory; `farside info` says why they "
                 "do not.";
}

/* A path's name means nothing to one who has not read the manual. */
static const char *path_in_words(const struct fs_summary *summary, const char *path)
{
    if (strcmp(path, "shared") == 0)
        return "through shared memory";
    if (strcmp(path, "cross") == 0)
        return "to the private memory of ranks on the same host";
    if (strcmp(path, "native") == 0)
        return "through the MPI library";
    return summary->hosts > 1 ? "between hosts" : "by messages";
}

static const char *source_change_for(const char *path, double bytes_each)
{
    if (strcmp(path, "cross") == 0)
        return "take the window's memory from MPI_Win_allocate or MPI_Alloc_mem, which node-mates "
               "reach by loads and stores";
    if (strcmp(path, "shared") == 0)
        return "keep what is fetched more than once, or work on it in place";
    return bytes_each <= SMALL_BYTES
               ? "use larger patches, or start many before waiting for any: at that size the time "
                 "is latency"
               : "move less data, or start each transfer early and work while it travels";
}

static void on_transfers(const struct fs_summary *summary, struct advice *advice, int path)
{
    const char *name = summary->path_names[path];
    struct fs_sum all = {0};
    int costliest = 0;
    for (int cost = 0; cost < FS_COST_COUNTER; cost++) {
        const struct fs_sum sum = summary->operations[cost][path].sum;
        all = (struct fs_sum){all.count + sum.count, all.bytes + sum.bytes,
                              all.seconds + sum.seconds};
        if (sum.seconds > summary->operations[costliest][path].sum.seconds)
            costliest = cost;
    }
    if (all.count == 0)
        return;
    const bool would_cache =
        strcmp(name, "messages") == 0 && !(summary->conditions & FS_RAN_WITH_BARRIER_CACHE) &&
        fs_percent(summary, summary->operations[FS_COST_GET][path].sum.seconds) >= LEAST_PERCENT;
    const double percent = fs_percent(summary, all.seconds);
    offer(advice, percent,
          "Transfers %s take %.0f%% of the time, at %s and %.1f us each. Most is in "
          "%ss, above all on %s. %s%s In the source, %s.",
          path_in_words(summary, name), percent, fs_bytes_text(all.bytes / all.count).chars,
          1e6 * all.seconds / all.count, fs_cost_names[costliest],
          window_with_most(summary, costliest),
          would_cache ? "Try FARSIDE_CACHE=barrier, which keeps what a host has fetched until the "
                        "next synchronisation, and stops the job if that gave it stale data. "
                      : "",
          setting_for(summary, name), source_change_for(name, all.bytes / all.count));
}

static void on_counters_and_locks(const struct fs_summary *summary, struct advice *advice)
{
    const double counters = percent_in(summary, FS_COST_COUNTER),
                 locks = percent_in(summary, FS_COST_LOCK);
    offer(advice, counters,
          "Counters take %.0f%% of the time, in %.0f calls, above all on %s. %s In the source, "
          "draw several tasks "
          "with one call, or keep a counter for each group of ranks.",
          counters, summary->costs[FS_COST_COUNTER].count,
          window_with_most(summary, FS_COST_COUNTER), quicker_answers(summary));
    offer(advice, locks,
          "Waiting for locks takes %.0f%% of the time, above all on %s. %s In the source, hold "
          "them for less time, "
          "or use shared locks with accumulates, which are atomic by themselves.",
          locks, window_with_most(summary, FS_COST_LOCK), quicker_answers(summary));
}

/* Creation is collective, so a few slow ones are a wait for other ranks. */
static void on_allocation(const struct fs_summary *summary, struct advice *advice)
{
    const double percent = percent_in(summary, FS_COST_ALLOCATE),
                 each = summary->costs[FS_COST_ALLOCATE].count / summary->known;
    if (summary->slow_rank < 0)
        offer(advice, percent,
              "Creating and freeing %.0f window%s takes %.0f%% of the time, since each waits for "
              "all of its members. Try fewer ranks or fewer hosts.%s",
              each, fs_plural(each), percent,
              each >= 100 ? " In the source, keep windows and reuse them." : "");
}

static void on_hot_peer(const struct fs_summary *summary, struct advice *advice)
{
    enum { TIMES_FAIR_SHARE = 3 };
    if (summary->peer_count == 0)
        return;
    double all = 0;
    for (int cost = 0; cost <= FS_COST_LOCK; cost++)
        all += summary->costs[cost].seconds;
    const double seconds = summary->rank[summary->peers[0]].as_target.seconds;
    if (seconds * summary->ranks > TIMES_FAIR_SHARE * all)
        offer(advice, fs_percent(summary, seconds),
              "Rank %d is the target of calls that take %.0f%% of the time. Start fewer ranks on "
              "its host, so that it has a core to answer on. In the source, spread what it holds "
              "over more ranks.",
              summary->peers[0], fs_percent(summary, seconds));
}

static int compare_gains(const void *a, const void *b)
{
    const double left = ((const struct piece *)a)->percent,
                 right = ((const struct piece *)b)->percent;
    return (left < right) - (left > right);
}

void advise(const struct fs_summary *summary, struct advice *advice)
{
    advice->count = 0;
    on_balance(summary, advice);
    for (int path = 0; path < FS_NO_PATH; path++)
        on_transfers(summary, advice, path);
    on_counters_and_locks(summary, advice);
    on_allocation(summary, advice);
    on_hot_peer(summary, advice);
    qsort(advice->pieces, advice->count, sizeof *advice->pieces, compare_gains);
    if (advice->count == 0)
        offer(advice, 100,
              "No one kind of waiting takes %.0f%% of the time, so look first at the program's own "
              "work.",
              LEAST_PERCENT);
}
