/* Groups the waiters, finds each group's blockers, and searches for cycles. A wait needs every one
 * of its blockers, so any cycle of certain edges is a deadlock. */
#include "mpi_shim/hang/graph.h"

#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>

#define ORDER_BY(a, b) \
    if ((a) != (b))    \
    return (a) < (b) ? -1 : 1

static int compare_resources(struct fs_resource a, struct fs_resource b)
{
    ORDER_BY(a.host, b.host);
    ORDER_BY(a.id, b.id);
    ORDER_BY(a.index, b.index);
    return 0;
}

/* 0 if the two belong to one group. */
static int compare_waits(struct fs_status *const *statuses, int left, int right)
{
    const struct fs_status *a = statuses[left], *b = statuses[right];
    ORDER_BY(a->need, b->need);
    if (a->need == FS_NEEDS_SIGNALS)
        return left - right;
    if (a->need == FS_NEED_UNKNOWN) {
        ORDER_BY(a->peer, b->peer);
        return strcmp(a->what, b->what);
    }
    const int order = compare_resources(a->resource, b->resource);
    ORDER_BY(order, 0);
    ORDER_BY(a->exclusive, b->exclusive);
    return a->behind_writer - b->behind_writer;
}

static int compare_waiters(const void *a, const void *b, void *graph)
{
    const int left = *(const int *)a, right = *(const int *)b;
    const int order = compare_waits(((struct fs_wait_graph *)graph)->statuses, left, right);
    return order ? order : left - right;
}

static void form_groups(struct fs_wait_graph *graph)
{
    for (int peer = 0; peer < graph->peer_count; peer++)
        if (graph->statuses[peer])
            graph->waiters[graph->waiter_count++] = peer;
    qsort_r(graph->waiters, graph->waiter_count, sizeof(int), compare_waiters, graph);
    graph->groups = fs_calloc(graph->waiter_count, sizeof *graph->groups);
    struct fs_wait_group *group = NULL;
    for (const int *peer = graph->waiters; peer < graph->waiters + graph->waiter_count; peer++) {
        const struct fs_status *status = graph->statuses[*peer];
        if (!group || compare_waits(graph->statuses, *group->waiters, *peer) != 0) {
            group = &graph->groups[graph->group_count++];
            *group = (struct fs_wait_group){.status = status, .waiters = peer};
        }
        group->waiter_count++;
        if (status->waited > group->longest_wait)
            group->longest_wait = status->waited;
        group->in_deadlock |= status->in_deadlock;
        graph->group_of[*peer] = group;
    }
}

static bool is_steady(const struct fs_wait_graph *graph, int peer)
{
    return graph->statuses[peer] && graph->statuses[peer]->steady;
}

static void add_blocker(struct fs_wait_group *group, int peer, bool certain)
{
    const int count = group->blocker_count++;
    group->blockers = fs_grow(group->blockers, count, sizeof *group->blockers);
    group->blockers[count] = (struct fs_blocker){peer, certain};
}

/* The groups are sorted with those that wait for one lock side by side. A shared lock that is
 * behind a queued writer waits for whatever that writer waits for. */
static void add_holder(struct fs_wait_graph *graph, int peer, const struct fs_held_lock *held)
{
    const int need = held->resource.index < 0 ? FS_NEEDS_LOCK : FS_NEEDS_MUTEX;
    int low = 0;
    for (int high = graph->group_count; low < high;) {
        const int middle = low + (high - low) / 2;
        const struct fs_status *status = graph->groups[middle].status;
        if (status->need != need ? status->need < need
                                 : compare_resources(status->resource, held->resource) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < graph->group_count; low++) {
        const struct fs_status *status = graph->groups[low].status;
        if (status->need != need || compare_resources(status->resource, held->resource) != 0)
            return;
        if (held->exclusive || status->exclusive || status->behind_writer)
            add_blocker(&graph->groups[low], peer, is_steady(graph, peer));
    }
}

/* A member that is elsewhere may have passed the call already, while one that does not answer holds
 * up the rest inside it. So the absence is certain only if every member is in a steady wait. */
static bool are_all_steady(const struct fs_wait_graph *graph, const struct fs_status *status)
{
    const struct fs_peer_run *runs = fs_status_runs(status);
    for (int i = 0; i < status->run_count; i++)
        for (int peer = runs[i].first; peer < runs[i].first + runs[i].count; peer++)
            if (!is_steady(graph, peer))
                return false;
    return true;
}

/* What a lock says of its holders may be out of date, but it is all that is known of one that does
 * not answer. */
static void add_named_peers(const struct fs_wait_graph *graph, struct fs_wait_group *group,
                            const struct fs_status *status)
{
    const bool certain = !fs_status_wants_lock(status) && !status->uncertain &&
                         (status->need != FS_NEEDS_MEMBERS || are_all_steady(graph, status));
    const struct fs_peer_run *runs = fs_status_runs(status);
    for (int i = 0; i < status->run_count; i++)
        for (int peer = runs[i].first; peer < runs[i].first + runs[i].count; peer++)
            if (graph->group_of[peer] != group || status->need == FS_NEEDS_SIGNALS)
                add_blocker(group, peer, certain && is_steady(graph, peer));
}

static int compare_blockers(const void *a, const void *b)
{
    const struct fs_blocker *left = a, *right = b;
    ORDER_BY(left->peer, right->peer);
    return right->certain - left->certain;
}

static void drop_repeated_blockers(struct fs_wait_group *group)
{
    if (group->blocker_count < 2)
        return;
    qsort(group->blockers, group->blocker_count, sizeof *group->blockers, compare_blockers);
    int kept = 1;
    for (int i = 1; i < group->blocker_count; i++)
        if (group->blockers[i].peer != group->blockers[kept - 1].peer)
            group->blockers[kept++] = group->blockers[i];
    group->blocker_count = kept;
}

void fs_wait_graph_build(struct fs_wait_graph *graph, struct fs_status *const *statuses,
                         int peer_count)
{
    *graph = (struct fs_wait_graph){
        .statuses = statuses,
        .group_of = fs_calloc(peer_count, sizeof(struct fs_wait_group *)),
        .peer_count = peer_count,
        .waiters = fs_calloc(peer_count, sizeof(int)),
    };
    form_groups(graph);
    for (int i = 0; i < graph->waiter_count; i++) {
        const int peer = graph->waiters[i];
        const struct fs_status *status = statuses[peer];
        struct fs_wait_group *group = graph->group_of[peer];
        for (int k = 0; k < status->held_count; k++)
            add_holder(graph, peer, &status->held[k]);
        if (status == group->status || fs_status_wants_lock(status))
            add_named_peers(graph, group, status);
    }
    for (int i = 0; i < graph->group_count; i++)
        drop_repeated_blockers(&graph->groups[i]);
}

void fs_wait_graph_free(struct fs_wait_graph *graph)
{
    for (int i = 0; i < graph->group_count; i++)
        free(graph->groups[i].blockers);
    free(graph->groups);
    free(graph->group_of);
    free(graph->waiters);
}

/* A depth-first search over groups, with a stack of its own since a cycle may be as long as the
 * job is large. `path` has the peer by which each group on it was entered. */
struct search {
    struct fs_wait_graph *graph;
    fs_cycle_visitor *visit;
    bool through_threaded, found;
    int *path, depth;
    struct mark {
        bool seen;
        int depth; /* on the path, from 1; or 0 */
        int next_blocker;
    } * marks; /* by group */
};

static struct mark *mark_of(const struct search *search, int peer)
{
    return &search->marks[search->graph->group_of[peer] - search->graph->groups];
}

static void push(struct search *search, int peer)
{
    search->path[search->depth++] = peer;
    *mark_of(search, peer) = (struct mark){.seen = true, .depth = search->depth};
}

static void pop_to(struct search *search, int depth)
{
    while (search->depth > depth)
        mark_of(search, search->path[--search->depth])->depth = 0;
}

static void step(struct search *search)
{
    const struct fs_wait_graph *graph = search->graph;
    const int last = search->path[search->depth - 1];
    const struct fs_wait_group *group = graph->group_of[last];
    if (mark_of(search, last)->next_blocker == group->blocker_count) {
        pop_to(search, search->depth - 1);
        return;
    }
    const struct fs_blocker next = group->blockers[mark_of(search, last)->next_blocker++];
    if (!next.certain || graph->group_of[next.peer]->in_deadlock ||
        (graph->statuses[next.peer]->threaded && !search->through_threaded))
        return;
    const struct mark *mark = mark_of(search, next.peer);
    if (!mark->seen) {
        push(search, next.peer);
    } else if (mark->depth > 0) {
        const int start = mark->depth - 1;
        search->path[start] = next.peer;
        for (int i = start; i < search->depth; i++)
            graph->group_of[search->path[i]]->in_deadlock = true;
        search->visit(graph, search->path + start, search->depth - start);
        search->found = true;
        pop_to(search, start);
    }
}

bool fs_wait_graph_find_cycles(struct fs_wait_graph *graph, bool through_threaded,
                               fs_cycle_visitor *visit)
{
    struct search search = {.graph = graph,
                            .visit = visit,
                            .through_threaded = through_threaded,
                            .path = fs_calloc(graph->group_count, sizeof(int)),
                            .marks = fs_calloc(graph->group_count, sizeof(struct mark))};
    for (int peer = 0; peer < graph->peer_count; peer++) {
        const struct fs_wait_group *group = graph->group_of[peer];
        if (group && !group->in_deadlock && !mark_of(&search, peer)->seen)
            push(&search, peer);
        while (search.depth > 0)
            step(&search);
    }
    free(search.path);
    free(search.marks);
    return search.found;
}
