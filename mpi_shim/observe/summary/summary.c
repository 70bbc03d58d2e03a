/* Adds ranks' figures together, and finds what stands out. */
#include "mpi_shim/observe/summary/summary.h"

#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A rank is slow if it works longer than the typical one by this share of the elapsed time, and
 * the ranks spend half as much waiting for each other. */
static const double SLOW_MARGIN = 0.1;

const char *const fs_part_names[] = {"the program's own work", "waiting for data",
                                     "waiting for counters", "waiting for other ranks"};
const char *const fs_cost_names[] = {"get",   "put",     "accumulate", "counter", "lock",
                                     "epoch", "barrier", "collective", "message", "allocate"};

static double seconds_of(int64_t time) { return (double)time / 1e9; }

void fs_sum_add(struct fs_sum *sum, struct fs_tally tally)
{
    sum->count += (double)tally.count;
    sum->bytes += (double)tally.bytes;
    sum->seconds += seconds_of(tally.time);
}

static void begin(struct fs_summary *summary, const struct fs_profile_header *figures)
{
    summary->ranks = figures->label.ranks;
    summary->hosts = figures->hosts;
    summary->peers_per_row = figures->peers_per_row;
    summary->rank = fs_calloc(summary->ranks, sizeof *summary->rank);
    summary->sees_mpi_calls = figures->sees_mpi_calls;
    memcpy(summary->program, figures->program, sizeof summary->program);
    fs_make_printable(summary->program, sizeof summary->program);
    memcpy(summary->wire, figures->wire, sizeof summary->wire);
    fs_make_printable(summary->wire, sizeof summary->wire);
}

/* A path can get its name late, and on some ranks only. */
static void name_paths(struct fs_summary *summary, const struct fs_profile_header *figures)
{
    for (int path = 0; path < FS_PROFILE_PATHS; path++) {
        char *name = summary->path_names[path];
        if (!*name)
            fs_make_printable(memcpy(name, figures->path_names[path], sizeof *summary->path_names),
                              sizeof *summary->path_names);
    }
}

static void add_operation(struct fs_summary *summary, struct fs_rank_summary *rank, int cost,
                          int path, const struct fs_operation_row *row)
{
    struct fs_operation_summary *operation = &summary->operations[cost][path];
    fs_sum_add(&operation->sum, row->tally);
    fs_sum_add(&summary->costs[cost], row->tally);
    operation->completion += seconds_of(row->completion);
    for (int class = 0; class < FS_SIZE_CLASSES; class ++)
        operation->sizes[class] += (double)row->sizes[class];
    rank->parts[fs_part_of(cost)] += seconds_of(row->tally.time);
    rank->parts[FS_PART_WAITING] += seconds_of(row->tally.time);
}

/* Hosts can have a program at different paths, and from different days. */
static int compare_identities(const void *a, const void *b)
{
    const struct fs_window_identity *left = a, *right = b;
    const int order = memcmp(left, right, offsetof(struct fs_window_identity, site));
    return order ? order : memcmp(left->site.frames, right->site.frames, sizeof left->site.frames);
}

static void append(struct fs_row_list *list, struct fs_window_summary *row)
{
    const int count = list->count++;
    list->rows = fs_grow(list->rows, count, sizeof row);
    list->rows[count] = row;
}

static struct fs_window_summary *window_of(struct fs_summary *summary,
                                           const struct fs_window_identity *identity)
{
    struct fs_window_summary *const *found =
        tfind(identity, &summary->windows_by_identity, compare_identities);
    if (found)
        return *found;
    struct fs_window_summary *window = fs_calloc(1, sizeof *window);
    window->identity = *identity;
    tsearch(window, &summary->windows_by_identity, compare_identities);
    append(identity->size == FS_CALL_SITE ? &summary->sites : &summary->windows, window);
    return window;
}

static void add_to_window(struct fs_window_summary *window, int cost, struct fs_tally tally)
{
    fs_sum_add(&window->costs[cost], tally);
    fs_sum_add(&window->all,
               cost < FS_TRANSFER_COSTS ? tally : (struct fs_tally){.time = tally.time});
}

static int class_of_wait(int64_t time) { return time > 0 ? 64 - __builtin_clzll(time) : 0; }

static void add_arrival(struct fs_arrivals *arrivals, const struct fs_window_row *site, int rank)
{
    struct fs_tally waits = site->costs[FS_COST_BARRIER];
    fs_tally_add(&waits, site->costs[FS_COST_COLLECTIVE]);
    if (waits.count == 0)
        return;
    const int64_t each = waits.time / waits.count;
    arrivals->by_class[class_of_wait(each)]++;
    if (arrivals->ranks++ == 0 || each < arrivals->least) {
        arrivals->least = each;
        arrivals->least_rank = rank;
    }
}

/* The hosts' clocks cannot be compared, but the rank that comes last waits least. It stands out if
 * most of the others wait several times as long. In a reduction to a root, most never wait. */
int fs_last_to_come(const struct fs_window_summary *site)
{
    const struct fs_arrivals *arrivals = &site->arrivals;
    int longer = 0;
    for (int class = class_of_wait(arrivals->least) + 2; class < FS_WAIT_CLASSES; class ++)
        longer += arrivals->by_class[class];
    return 2 * longer >= arrivals->ranks && longer > 0 ? arrivals->least_rank : -1;
}

static void add_savings(struct fs_savings *saved, const struct fs_window_row *row)
{
    saved->hits += (double)row->cache_hits;
    saved->bytes += (double)row->cache_bytes_saved;
}

static void add_windows(struct fs_summary *summary, const struct fs_profile_header *figures)
{
    for (int i = 0; i < figures->window_rows; i++) {
        const struct fs_window_row *row = &fs_window_rows(figures)[i];
        const bool is_site = row->identity.size == FS_CALL_SITE;
        if (row->windows == 0 && !is_site)
            continue;
        struct fs_window_summary *window = window_of(summary, &row->identity);
        if ((double)row->windows > window->windows)
            window->windows = (double)row->windows;
        for (int cost = 0; cost < FS_COSTS; cost++)
            add_to_window(window, cost, row->costs[cost]);
        add_savings(&window->saved, row);
        add_savings(&summary->saved, row);
        if (is_site)
            add_arrival(&window->arrivals, row, figures->label.rank);
    }
}

static void add_peers(struct fs_summary *summary, const struct fs_profile_header *figures)
{
    for (int i = 0; i < fs_peer_row_count(figures); i++) {
        const struct fs_peer_row *row = &fs_peer_rows(figures)[i];
        if (figures->peers_per_row == 1)
            fs_sum_add(&summary->rank[i].as_target, row->tally);
        else
            summary->rank[row->costliest].as_target.seconds += seconds_of(row->costliest_time);
    }
}

/* The call that a rank was killed in can be most of a job that hung. */
static void add_open_call(struct fs_summary *summary, struct fs_rank_summary *rank,
                          const struct fs_profile_header *figures)
{
    const struct fs_subject open = figures->open;
    const int64_t since = figures->open_since;
    if (since < 0 || since >= figures->elapsed)
        return;
    const struct fs_tally tally = {.time = figures->elapsed - since};
    add_operation(summary, rank, open.cost, open.path, &(struct fs_operation_row){.tally = tally});
    if (open.window != FS_NO_WINDOW)
        add_to_window(window_of(summary, &fs_window_rows(figures)[open.window].identity), open.cost,
                      tally);
    if (open.peer != FS_NO_PEER)
        fs_sum_add(&summary->rank[open.peer].as_target, tally);
}

void fs_summary_add(struct fs_summary *summary, const struct fs_profile_header *figures)
{
    if (summary->known++ == 0)
        begin(summary, figures);
    name_paths(summary, figures);
    struct fs_rank_summary *rank = &summary->rank[figures->label.rank];
    if (summary->in_state[figures->state]++ == 0 && figures->state == FS_RANK_ABORTED)
        summary->aborted_rank = figures->label.rank;
    for (int cost = 0; cost < FS_COSTS; cost++)
        for (int path = 0; path < FS_PROFILE_PATHS; path++)
            add_operation(summary, rank, cost, path, &figures->operations[cost][path]);
    add_windows(summary, figures);
    add_peers(summary, figures);
    add_open_call(summary, rank, figures);
    fs_sum_add(&summary->messages, (struct fs_tally){figures->messages, figures->message_bytes, 0});
    fs_sum_add(&summary->rdma, (struct fs_tally){figures->rdma_transfers, figures->rdma_bytes, 0});
    summary->conditions |= figures->conditions;
    summary->message_path = (int)figures->message_path;

    rank->is_known = true;
    rank->elapsed = seconds_of(figures->elapsed);
    /* Threads that wait at the same time can add up to more than the elapsed time. */
    const double work = rank->elapsed - rank->parts[FS_PART_WAITING];
    rank->parts[FS_PART_WORK] = work > 0 ? work : 0;
}

struct ranked {
    double seconds;
    int rank;
};

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *left = a, *right = b;
    const int order = (left->seconds > right->seconds) - (left->seconds < right->seconds);
    return order ? order : left->rank - right->rank;
}

static void find_spread(struct fs_summary *summary, int part, struct ranked *sorted)
{
    int count = 0;
    double sum = 0;
    for (int rank = 0; rank < summary->ranks; rank++) {
        if (summary->rank[rank].is_known) {
            sorted[count++] = (struct ranked){summary->rank[rank].parts[part], rank};
            sum += summary->rank[rank].parts[part];
        }
    }
    qsort(sorted, count, sizeof *sorted, compare_ranked);
    summary->spread[part] = (struct fs_spread){
        .least = sorted[0].seconds,
        .median = (sorted[(count - 1) / 2].seconds + sorted[count / 2].seconds) / 2,
        .most = sorted[count - 1].seconds,
        .mean = sum / summary->known,
        .least_rank = sorted[0].rank,
        .most_rank = sorted[count - 1].rank};
    if (part == FS_PART_WORK)
        summary->typical_work = sorted[count > 1 ? (count - 2) / 2 : 0].seconds;
}

static void find_costliest_peers(struct fs_summary *summary, struct ranked *sorted)
{
    for (int rank = 0; rank < summary->ranks; rank++)
        sorted[rank] = (struct ranked){-summary->rank[rank].as_target.seconds, rank};
    qsort(sorted, summary->ranks, sizeof *sorted, compare_ranked);
    /* One that takes under a thousandth of the first one's time is not worth naming. */
    for (int i = 0; i < FS_LISTED_PEERS && i < summary->ranks; i++)
        if (sorted[i].seconds < sorted[0].seconds / 1000)
            summary->peers[summary->peer_count++] = sorted[i].rank;
}

static int compare_costs(const void *a, const void *b)
{
    const struct fs_window_summary *left = *(struct fs_window_summary *const *)a,
                                   *right = *(struct fs_window_summary *const *)b;
    return (left->all.seconds < right->all.seconds) - (left->all.seconds > right->all.seconds);
}

static int compare_savings(const void *a, const void *b)
{
    /* A round trip is taken to last as long as this many bytes do. */
    enum { TRIP_BYTES = 32 << 10 };
    const struct fs_savings *left = &(*(struct fs_window_summary *const *)a)->saved,
                            *right = &(*(struct fs_window_summary *const *)b)->saved;
    const double more = (left->hits - right->hits) * TRIP_BYTES + left->bytes - right->bytes;
    return (more < 0) - (more > 0);
}

const struct fs_window_summary *fs_summary_window(const struct fs_summary *summary,
                                                  const struct fs_window_identity *identity)
{
    struct fs_window_summary *const *found =
        tfind(identity, &summary->windows_by_identity, compare_identities);
    return found && identity->size != FS_CALL_SITE ? *found : NULL;
}

void fs_label_rows(const struct fs_row_list *list, int count, struct fs_label *labels)
{
    const struct fs_window_identity **identities = fs_calloc(count, sizeof *identities);
    for (int i = 0; i < count; i++)
        identities[i] = &list->rows[i]->identity;
    fs_label_windows(identities, count, labels);
    free(identities);
}

/* A window keeps the label that it has from another list. */
static void sort_and_label(struct fs_row_list *list, int (*compare)(const void *, const void *))
{
    struct fs_label labels[FS_LABELLED];
    const int count = list->count < FS_LABELLED ? list->count : FS_LABELLED;
    if (count == 0)
        return;
    qsort(list->rows, list->count, sizeof *list->rows, compare);
    fs_label_rows(list, count, labels);
    for (int i = 0; i < count; i++)
        if (!*list->rows[i]->label)
            memcpy(list->rows[i]->label, labels[i].chars, sizeof labels[i].chars);
}

static void rank_rows(struct fs_summary *summary)
{
    sort_and_label(&summary->sites, compare_costs);
    sort_and_label(&summary->windows, compare_costs);
    for (int i = 0; i < summary->windows.count; i++) {
        struct fs_window_summary *window = summary->windows.rows[i];
        window->index = i;
        if (window->saved.hits > 0 || window->saved.bytes > 0)
            append(&summary->cached, window);
    }
    sort_and_label(&summary->cached, compare_savings);
}

double fs_seconds_from(const struct fs_row_list *list, int first)
{
    double seconds = 0;
    for (int i = first; i < list->count; i++)
        seconds += list->rows[i]->all.seconds;
    return seconds;
}

void fs_summary_finish(struct fs_summary *summary)
{
    struct ranked *sorted = fs_calloc(summary->ranks, sizeof *sorted);
    for (int part = 0; part <= FS_PARTS; part++)
        find_spread(summary, part, sorted);
    find_costliest_peers(summary, sorted);
    free(sorted);

    for (int rank = 0; rank < summary->ranks; rank++)
        summary->elapsed += summary->rank[rank].elapsed / summary->known;
    const struct fs_spread *work = &summary->spread[FS_PART_WORK];
    const double margin = SLOW_MARGIN * summary->elapsed;
    const bool is_slow = work->most - summary->typical_work > margin &&
                         summary->spread[FS_PART_RANKS].mean > margin / 2;
    summary->slow_rank = is_slow ? work->most_rank : -1;
    rank_rows(summary);
}

void fs_summary_free(struct fs_summary *summary)
{
    tdestroy(summary->windows_by_identity, free);
    free(summary->windows.rows);
    free(summary->sites.rows);
    free(summary->cached.rows);
    free(summary->rank);
}

double fs_percent(const struct fs_summary *summary, double seconds)
{
    return summary->elapsed > 0 ? 100 * seconds / (summary->elapsed * summary->known) : 0;
}

double fs_calls_at(const struct fs_window_summary *site)
{
    return site->costs[FS_COST_BARRIER].count + site->costs[FS_COST_COLLECTIVE].count;
}

bool fs_is_worth_a_row(const struct fs_summary *summary,
                       const struct fs_operation_summary *operation)
{
    return operation->sum.count > 0 || fs_percent(summary, operation->sum.seconds) >= 0.05;
}

int fs_main_cost(const struct fs_window_summary *window)
{
    int costliest = 0;
    for (int cost = 1; cost < FS_COSTS; cost++)
        if (window->costs[cost].seconds > window->costs[costliest].seconds)
            costliest = cost;
    return costliest;
}
