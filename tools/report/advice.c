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
    for (int i = 0; i < summary->window_count && i < FS_LABELLED_WINDOWS; i++)
        if (!found || summary->windows[i]->costs[cost].seconds > found->costs[cost].seconds)
            found = summary->windows[i];
    return found ? found->label : "no window";
}

static void on_balance(const struct fs_summary *summary, struct advice *advice)
{
    const double percent =
        percent_in(summary, FS_COST_BARRIER) + percent_in(summary, FS_COST_EPOCH) +
        percent_in(summary, FS_COST_COLLECTIVE) + percent_in(summary, FS_COST_MESSAGE);
    const struct fs_spread *work = &summary->spread[FS_PART_WORK];
    if (summary->slow_rank >= 0)
        offer(advice, fs_percent(summary, summary->spread[FS_PART_RANKS].mean * summary->known),
              "The other ranks wait for rank %d. Give it less work, or see whether its host or "
              "core is busy with something else. Even shares would save up to %s s.",
              summary->slow_rank, fs_seconds_text(work->most - work->mean).chars);
    else
        offer(advice, percent,
              "Barriers, fences, collectives and messages take %.0f%% of the time, and no one rank "
              "is slow throughout. Synchronise less often, or even out the work within each phase.",
              percent);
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
    const char *remedy = "Move less data, or start each transfer early and work while it travels.";
    if (strcmp(name, "cross") == 0)
        remedy = "That path is for ordinary memory. Take the window's from MPI_Win_allocate or "
                 "MPI_Alloc_mem, which node-mates reach by loads and stores.";
    else if (strcmp(name, "shared") == 0)
        remedy = "They are copies in memory already, so keep what is fetched more than once, or "
                 "work on it in place.";
    else if (summary->hosts == 1 && strcmp(name, "native") == 0)
        remedy = "On one host, FARSIDE_BACKEND=engine makes them plain copies.";
    else if (summary->hosts == 1)
        remedy = "On one host they should go through shared memory; `farside info` says why they "
                 "do not.";
    else if (all.bytes / all.count <= SMALL_BYTES)
        remedy = "At that size the time is latency. Use larger patches, or start many before "
                 "waiting for any.";
    const double percent = fs_percent(summary, all.seconds);
    offer(advice, percent,
          "Transfers on the %s path take %.0f%% of the time, at %s and %.1f us each. Most is in "
          "%ss, above all on %s. %s",
          name, percent, fs_bytes_text(all.bytes / all.count).chars, 1e6 * all.seconds / all.count,
          fs_cost_names[costliest], window_with_most(summary, costliest), remedy);
}

static void on_counters_and_locks(const struct fs_summary *summary, struct advice *advice)
{
    const double counters = percent_in(summary, FS_COST_COUNTER),
                 locks = percent_in(summary, FS_COST_LOCK);
    offer(advice, counters,
          "Counters take %.0f%% of the time, in %.0f calls, above all on %s. Draw several tasks "
          "with one call, or keep a counter for each group of ranks.",
          counters, summary->costs[FS_COST_COUNTER].count,
          window_with_most(summary, FS_COST_COUNTER));
    offer(advice, locks,
          "Waiting for locks takes %.0f%% of the time, above all on %s. Hold them for less time, "
          "or use shared locks with accumulates, which are atomic by themselves.",
          locks, window_with_most(summary, FS_COST_LOCK));
}

/* Creation is collective, so a few slow ones are a wait for other ranks. */
static void on_allocation(const struct fs_summary *summary, struct advice *advice)
{
    const double percent = percent_in(summary, FS_COST_ALLOCATE),
                 each = summary->costs[FS_COST_ALLOCATE].count / summary->known;
    if (summary->slow_rank < 0)
        offer(advice, percent,
              "Creating and freeing %.0f window%s takes %.0f%% of the time, since each waits for "
              "all of its members.%s",
              each, fs_plural(each), percent, each >= 100 ? " Keep windows and reuse them." : "");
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
              "Rank %d is the target of calls that take %.0f%% of the time. Spread what it holds "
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
