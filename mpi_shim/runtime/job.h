/* Where this process stands in the job. */
#ifndef FARSIDE_RUNTIME_JOB_H
#define FARSIDE_RUNTIME_JOB_H

#include <mpi.h>
#include <sched.h>
#include <stdbool.h>

/* A peer is a rank of `comm`. A node is a host, or the part of one that FARSIDE_RANKS_PER_NODE
 * pretends is a host. */
struct fs_job {
    MPI_Comm comm, node_comm; /* both private */
    int rank, size;
    int hosts, nodes;
    bool rdma;     /* there are several nodes, and each has an adapter */
    bool multiple; /* every rank has MPI_THREAD_MULTIPLE */
    cpu_set_t binding;
    int sharers;  /* ranks that may run on this one's processors, itself included */
    bool crowded; /* they outnumber those processors */
};

extern struct fs_job fs_job;

/* Collective. Also agrees the settings. */
void fs_job_start(MPI_Comm comm);
void fs_job_end(void);

/* Collective, and blocking: whether it holds on every member. */
bool fs_all(MPI_Comm comm, bool holds);

#endif
