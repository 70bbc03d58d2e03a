/* The wait-for graph: who waits for whom, from the statuses of a census. It never communicates. */
#ifndef FARSIDE_HANG_GRAPH_H
#define FARSIDE_HANG_GRAPH_H

#include "mpi_shim/hang/status.h"

/* A peer without which a wait cannot end. */
struct fs_blocker {
    int peer;
    bool certain; /* and it was itself in one wait for the whole census */
};

/* The ranks that wait for the same thing. They share their edges, so that a barrier of many ranks
 * from which many are missing does not take the product of the two. */
struct fs_wait_group {
    const struct fs_status *status; /* that of the lowest waiter */
    const int *waiters;             /* ascending */
    int waiter_count;
    struct fs_blocker *blockers; /* ascending */
    int blocker_count;
    int64_t longest_wait;
    bool in_deadlock; /* it is on a cycle that has been reported, now or earlier */
};

struct fs_wait_graph {
    struct fs_status *const *statuses; /* by peer; null for one that did not answer */
    struct fs_wait_group **group_of;   /* likewise */
    int peer_count;
    struct fs_wait_group *groups;
    int group_count;
    int *waiters, waiter_count; /* of all groups */
};

void fs_wait_graph_build(struct fs_wait_graph *graph, struct fs_status *const *statuses,
                         int peer_count);
void fs_wait_graph_free(struct fs_wait_graph *graph);

/* Each peer of `cycle` waits for the next, and the last for the first. */
typedef void fs_cycle_visitor(const struct fs_wait_graph *graph, const int *cycle, int length);

/* Visits cycles that share no group with each other or with one reported before, and marks their
 * groups. A cycle through a threaded rank may yet be broken, so it counts only if asked for.
 * Returns whether there were any. */
bool fs_wait_graph_find_cycles(struct fs_wait_graph *graph, bool through_threaded,
                               fs_cycle_visitor *visit);

#endif
