/* Where this process stands in the job. */
#ifndef FARSIDE_RUNTIME_JOB_H
#define FARSIDE_RUNTIME_JOB_H

#include <mpi.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* A peer is a rank of `comm`. A node is a host, or the part of one that FARSIDE_RANKS_PER_NODE
 * pretends is a host. */
struct fs_job {
    MPI_Comm comm, node_comm; /* both private */
    int rank, size;
    bool is_world; /* the peers are the ranks of MPI_COMM_WORLD */
    int hosts, nodes;
    int first_on_host, first_on_node; /* the lowest peers, which stand for those */
    uint64_t cookie;                  /* random, and the same on all ranks */
    bool rdma;     /* there are several nodes, and each has an adapter with an active port */
    bool multiple; /* every rank has MPI_THREAD_MULTIPLE */
    bool threaded; /* several threads of this rank may transfer and wait at once */
    cpu_set_t binding;
    int sharers;     /* ranks that may run on this one's processors, itself included */
    bool crowded;    /* they outnumber those processors */
    bool spare_core; /* there are several nodes, and a core is left for this rank's thread */
};

extern struct fs_job fs_job;

/* Collective. Also agrees the settings. */
void fs_job_start(MPI_Comm comm);
void fs_job_end(void);

/* For messages to the user. It asks MPI, unless the job is the world. */
int fs_world_rank_of(int peer);

/* Lets the MPI library advance whatever is pending, the program's own messages included. */
void fs_advance_mpi(void);

/* Collective, and blocking: whether it holds on every member. */
bool fs_all(MPI_Comm comm, bool holds);

/* Collective over the job, and blocking. Returns the reason of the lowest rank that has one, or
 * null if none has. The text lasts until a later call returns another. */
const char *fs_first_reason(const char *own);
enum { FS_REASON_BYTES = 448 };

#endif
