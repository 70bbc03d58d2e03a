/* Where this process stands in the job. */
#ifndef FARSIDE_RUNTIME_JOB_H
#define FARSIDE_RUNTIME_JOB_H

#include <mpi.h>
#include <sched.h>
#include <stdbool.h>

/* MPICH over UCX never completes a receive from MPI_ANY_SOURCE if its message has come over the
 * network before it is posted (seen with 5.0; the code dates from 4.3). So there each message is
 * matched first, and then received. */
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION >= 40300000
enum { FS_MATCH_FIRST = true };
#else
enum { FS_MATCH_FIRST = false };
#endif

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
