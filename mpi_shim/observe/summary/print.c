/* Seconds are those of the average rank throughout, so that they compare with the elapsed time. */
#include "mpi_shim/observe/summary/print.h"

/* With these, the findings, the windows and the peers fit a screen of 24 lines. */
enum { PRINTED_WINDOWS = 5, PRINTED_PEERS = 3, PRINTED_SITES = 5 };
/* The table merges the stored size classes in pairs. */
enum { PRINTED_CLASSES = FS_SIZE_CLASSES / 2 };

void fs_print_title(FILE *out, const struct fs_summary *summary)
{
    fprintf(out, "%s: %s s on %d rank%s of %d host%s", summary->program,
            fs_seconds_text(summary->elapsed).chars, summary->ranks, fs_plural(summary->ranks),
            summary->hosts, fs_plural(summary->hosts));
}

static double percent_of_one(const struct fs_summary *summary, double seconds)
{
    return fs_percent(summary, seconds * summary->known);
}

void fs_print_findings(FILE *out, const struct fs_summary *summary)
{
    if (summary->in_state[FS_RANK_ABORTED] > 0)
        fprintf(out, "Rank %d aborted the job.\n", summary->aborted_rank);
    else if (summary->in_state[FS_RANK_RUNNING] > 0)
        fprintf(out, "The job was killed or is still running: %d rank%s did not finish.\n",
                summary->in_state[FS_RANK_RUNNING], fs_plural(summary->in_state[FS_RANK_RUNNING]));
    if (summary->known < summary->ranks)
        fprintf(out, "These are the figures of %d of the %d ranks.\n", summary->known,
                summary->ranks);

    const struct fs_spread *waiting = &summary->spread[FS_PART_WAITING];
    fprintf(out, "Waiting for communication takes %.0f%% of the time",
            percent_of_one(summary, waiting->mean));
    if (summary->known > 1)
        fprintf(out, ", from %.0f%% on rank %d to %.0f%% on rank %d",
                percent_of_one(summary, waiting->least), waiting->least_rank,
                percent_of_one(summary, waiting->most), waiting->most_rank);
    fputs(".\n", out);
    if (percent_of_one(summary, waiting->mean) > 101)
        fputs("Threads waited at the same time, and each one's wait counts.\n", out);
    if (summary->slow_rank >= 0)
        fprintf(out, "Rank %d is the slowest: it works for %s s, and the typical rank for %s s.\n",
                summary->slow_rank, fs_seconds_text(summary->spread[FS_PART_WORK].most).chars,
                fs_seconds_text(summary->typical_work).chars);
    if (summary->saved.hits > 0)
        fprintf(out, "The cache had %.0f hit%s, and saved as many round trips and %s.\n",
                summary->saved.hits, fs_plural(summary->saved.hits),
                fs_bytes_text(summary->saved.bytes).chars);
    else if (summary->saved.bytes > 0)
        fprintf(out, "The cache saved %s.\n", fs_bytes_text(summary->saved.bytes).chars);
}

static void print_time(FILE *out, const struct fs_summary *summary, double seconds)
{
    fprintf(out, "%10s %5.1f%%", fs_seconds_text(seconds / summary->known).chars,
            fs_percent(summary, seconds));
}

static void print_parts(FILE *out, const struct fs_summary *summary)
{
    fprintf(out, "\n%10s %6s  %-23s %10s %-7s %10s %10s %s\n", "seconds", "share",
            "the average rank", "least", "(rank)", "median", "most", "(rank)");
    for (int part = 0; part < FS_PARTS; part++) {
        const struct fs_spread *spread = &summary->spread[part];
        struct fs_text least_rank;
        snprintf(least_rank.chars, sizeof least_rank.chars, "(%d)", spread->least_rank);
        print_time(out, summary, spread->mean * summary->known);
        fprintf(out, "  %-23s %10s %-7s %10s %10s (%d)\n", fs_part_names[part],
                fs_seconds_text(spread->least).chars, least_rank.chars,
                fs_seconds_text(spread->median).chars, fs_seconds_text(spread->most).chars,
                spread->most_rank);
    }
}

static void print_sum(FILE *out, const struct fs_summary *summary, struct fs_sum sum)
{
    print_time(out, summary, sum.seconds);
    fprintf(out, " %11.0f %10s", sum.count, fs_bytes_text(sum.bytes).chars);
}

/* The line that stands for a list's rows from `first` on. */
static void print_rest(FILE *out, const struct fs_summary *summary, const struct fs_row_list *list,
                       int first)
{
    if (list->count <= first)
        return;
    print_time(out, summary, fs_seconds_from(list, first));
    fprintf(out, " %11s %10s  %10s  %d more\n", "", "", "", list->count - first);
}

static void print_windows(FILE *out, const struct fs_summary *summary)
{
    const struct fs_row_list *windows = &summary->windows;
    if (windows->count > 0)
        fprintf(out, "\n%10s %6s %11s %10s  %-10s  costliest windows, of %d kind%s\n", "seconds",
                "share", "transfers", "bytes", "mostly", windows->count, fs_plural(windows->count));
    for (int i = 0; i < PRINTED_WINDOWS && i < windows->count; i++) {
        const struct fs_window_summary *window = windows->rows[i];
        print_sum(out, summary, window->all);
        fprintf(out, "  %-10s  %s", fs_cost_names[fs_main_cost(window)], window->label);
        if (window->windows > 1)
            fprintf(out, ", %.0f times", window->windows);
        fputc('\n', out);
    }
    print_rest(out, summary, windows, PRINTED_WINDOWS);
}

struct fs_text fs_last_text(const struct fs_window_summary *site)
{
    struct fs_text text = {"-"};
    if (fs_last_to_come(site) >= 0)
        snprintf(text.chars, sizeof text.chars, "rank %d", fs_last_to_come(site));
    return text;
}

static void print_sites(FILE *out, const struct fs_summary *summary)
{
    const struct fs_row_list *sites = &summary->sites;
    if (sites->count > 0)
        fprintf(out, "\n%10s %6s %11s %10s  %-10s  costliest call sites, of %d\n", "seconds",
                "share", "calls", "came last", "waiting in", sites->count);
    for (int i = 0; i < PRINTED_SITES && i < sites->count; i++) {
        const struct fs_window_summary *site = sites->rows[i];
        print_time(out, summary, site->all.seconds);
        fprintf(out, " %11.0f %10s  %-10s  %s\n", fs_calls_at(site), fs_last_text(site).chars,
                fs_cost_names[fs_main_cost(site)], site->label);
    }
    print_rest(out, summary, sites, PRINTED_SITES);
}

/* Only FARSIDE_CACHE=barrier has hits, so most jobs need no column for them. */
static void print_cache(FILE *out, const struct fs_summary *summary)
{
    const struct fs_row_list *cached = &summary->cached;
    const bool has_hits = summary->saved.hits > 0;
    if (cached->count > 0)
        fprintf(out, "\n%17s %11s  windows that the cache saved most on, of %d\n",
                has_hits ? "hits" : "", "bytes saved", cached->count);
    for (int i = 0; i < PRINTED_WINDOWS && i < cached->count; i++) {
        const struct fs_window_summary *window = cached->rows[i];
        struct fs_text hits = {""};
        if (has_hits)
            snprintf(hits.chars, sizeof hits.chars, "%.0f", window->saved.hits);
        fprintf(out, "%17s %11s  %s\n", hits.chars, fs_bytes_text(window->saved.bytes).chars,
                window->label);
    }
}

static void print_peers(FILE *out, const struct fs_summary *summary)
{
    const bool is_exact = summary->peers_per_row == 1;
    if (summary->peer_count > 0 && is_exact)
        fprintf(out, "\n%10s %6s %11s %10s  costliest peers\n", "seconds", "share", "calls",
                "bytes");
    else if (summary->peer_count > 0)
        fprintf(out, "\n%10s %6s  costliest peers, at least\n", "seconds", "share");
    for (int i = 0; i < PRINTED_PEERS && i < summary->peer_count; i++) {
        const struct fs_sum sum = summary->rank[summary->peers[i]].as_target;
        if (is_exact)
            print_sum(out, summary, sum);
        else
            print_time(out, summary, sum.seconds);
        fprintf(out, "  rank %d\n", summary->peers[i]);
    }
}

static void print_operation(FILE *out, const struct fs_summary *summary, int cost, int path)
{
    const struct fs_operation_summary *operation = &summary->operations[cost][path];
    const char *name = summary->path_names[path];
    if (!fs_is_worth_a_row(summary, operation))
        return;
    fprintf(out, "%-10s %-8s %11.0f %15.0f ", fs_cost_names[cost], *name ? name : "-",
            operation->sum.count, operation->sum.bytes);
    print_time(out, summary, operation->sum.seconds);
    for (int class = 0; cost < FS_TRANSFER_COSTS && class < PRINTED_CLASSES; class ++)
        fprintf(out, " %8.0f", operation->sizes[2 * class] + operation->sizes[2 * class + 1]);
    fputc('\n', out);
}

static void print_operations(FILE *out, const struct fs_summary *summary)
{
    fprintf(out, "\n%-10s %-8s %11s %15s %10s %6s %8s %8s %8s %8s %8s %8s\n", "operation", "path",
            "calls", "bytes", "seconds", "share", "<=64", "<=1K", "<=16K", "<=256K", "<=4M",
            "more");
    for (int cost = 0; cost < FS_COSTS; cost++)
        for (int path = 0; path < FS_PROFILE_PATHS; path++)
            print_operation(out, summary, cost, path);
    if (summary->messages.count > 0)
        fprintf(out, "%-10s %-8s %11.0f %15.0f\n", "send",
                summary->path_names[summary->message_path], summary->messages.count,
                summary->messages.bytes);
}

void fs_print_wire(FILE *out, const struct fs_summary *summary)
{
    double calls = summary->messages.count;
    for (int cost = 0; cost < FS_COSTS; cost++)
        calls += summary->operations[cost][summary->message_path].sum.count;
    if (!*summary->wire || calls == 0)
        return;
    fprintf(out, "The wire of the %s path is %s.", summary->path_names[summary->message_path],
            summary->wire);
    /* A rank that did not finish has not stored its count. */
    if (summary->in_state[FS_RANK_FINISHED] == summary->known)
        fprintf(out, " RDMA carried %.0f of its transfers, with %s.", summary->rdma.count,
                fs_bytes_text(summary->rdma.bytes).chars);
    fputc('\n', out);
}

void fs_print_summary(FILE *out, const struct fs_summary *summary)
{
    fputs("farside: profile of ", out);
    fs_print_title(out, summary);
    fputc('\n', out);
    fs_print_findings(out, summary);
    print_parts(out, summary);
    print_windows(out, summary);
    print_peers(out, summary);
    print_sites(out, summary);
    print_cache(out, summary);
    print_operations(out, summary);
    fs_print_wire(out, summary);
    if (!summary->sees_mpi_calls)
        fputs("\nThe program's own MPI calls count as its work; `farside run` tells them apart.\n",
              out);
}
