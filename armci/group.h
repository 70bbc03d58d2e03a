/* What stands behind an ARMCI_Group. */
#ifndef FARSIDE_ARMCI_GROUP_H
#define FARSIDE_ARMCI_GROUP_H

#include "armci/state.h"

#include <sys/queue.h>

struct fs_group {
    int rank, size; /* the rank is -1 outside the group */
    MPI_Comm comm;  /* null until fs_group_comm, and outside the group */
    MPI_Comm
        programs_comm; /* what the program is given: the same, or a duplicate; null until then */
    struct fs_group *scopes[SCOPE_MASTERS + 1]; /* made on first use */
    unsigned long serial;                       /* tells it from a freed group at this address */
    LIST_ENTRY(fs_group) link;
    atomic_int references; /* the program's, and one for each allocation */
    int *by_proc; /* its ranks, sorted by their world ranks; null if those are consecutive */
    int world_ranks[];
};

void fs_groups_start(void);
/* Frees the groups that the program has not. */
void fs_groups_stop(void);

/* Local. */
struct fs_group *fs_group_new(const int *world_ranks, int size);
void fs_group_discard(struct fs_group *group);
/* Undoes a `references++`, which keeps only the ranks valid. */
void fs_group_release(struct fs_group *group);
/* Collective over the members, the first time. */
MPI_Comm fs_group_comm(struct fs_group *group);
/* -1 for a world rank that is not a member. */
int fs_group_rank_of(const struct fs_group *group, int proc);

/* These check that ARMCI is running, and that the caller is a member. */
struct fs_group *fs_member_of(const char *call, const ARMCI_Group *group);
struct fs_group *fs_world(const char *call);

/* A barrier that first completes all the caller's transfers, and orders its loads and stores. */
void fs_group_barrier(const char *call, struct fs_group *group);

#endif
