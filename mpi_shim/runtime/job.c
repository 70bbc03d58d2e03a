/* Finds the job's hosts and nodes, its adapters, and how its ranks share processors. */
#include "mpi_shim/runtime/job.h"

#include "mpi_shim/runtime/abort.h"
#include "mpi_shim/runtime/forked_child.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/ranks.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/tags.h"
#include "mpi_shim/runtime/topology.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct fs_job fs_job;

bool fs_all(MPI_Comm comm, bool holds)
{
    int all = holds;
    PMPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, comm);
    return all;
}

/* A probe that finds a message queued returns without doing any work, so this one never finds any.
 */
void fs_advance_mpi(void)
{
    int found;
    PMPI_Iprobe(MPI_ANY_SOURCE, FS_TAG_NEVER_SENT, fs_job.comm, &found, MPI_STATUS_IGNORE);
}

const char *fs_first_reason(const char *own)
{
    static char text[FS_REASON_BYTES];
    const int first = fs_first_rank_where(fs_job.comm, own);
    if (first == INT_MAX)
        return NULL;
    snprintf(text, sizeof text, "%s", own ? own : "");
    PMPI_Bcast(text, sizeof text, MPI_CHAR, first, fs_job.comm);
    return text;
}

static void survey_hardware(void)
{
    char names[64];
    const char *setting = getenv("OMP_NUM_THREADS");
    const int threads = setting ? (int)strtol(setting, NULL, 10) : 1;
    hwloc_topology_t topology = fs_topology_load();
    fs_job.rdma = fs_all(fs_job.comm, fs_topology_adapters(topology, names, sizeof names) > 0);
    fs_job.spare_core = fs_topology_has_spare_core(topology, &fs_job.binding, fs_job.sharers,
                                                   threads > 1 ? threads : 1);
    hwloc_topology_destroy(topology);
}

static void survey_processors(MPI_Comm host)
{
    int ranks;
    PMPI_Comm_size(host, &ranks);
    cpu_set_t *bindings = fs_calloc(ranks, sizeof *bindings), common;
    sched_getaffinity(0, sizeof fs_job.binding, &fs_job.binding);
    PMPI_Allgather(&fs_job.binding, sizeof common, MPI_BYTE, bindings, sizeof common, MPI_BYTE,
                   host);
    for (int i = 0; i < ranks; i++) {
        CPU_AND(&common, &bindings[i], &fs_job.binding);
        fs_job.sharers += CPU_COUNT(&common) > 0 || CPU_EQUAL(&bindings[i], &fs_job.binding);
    }
    fs_job.crowded = fs_job.sharers > CPU_COUNT(&fs_job.binding);
    free(bindings);
}

static int first_peer_of(MPI_Comm part) { return fs_comm_rank_in(part, 0, fs_job.comm); }

int fs_world_rank_of(int peer)
{
    return fs_job.is_world ? peer : fs_comm_rank_in(fs_job.comm, peer, MPI_COMM_WORLD);
}

void fs_job_start(MPI_Comm comm)
{
    int relation;
    PMPI_Comm_compare(comm, MPI_COMM_WORLD, &relation);
    fs_job = (struct fs_job){.is_world = relation == MPI_IDENT || relation == MPI_CONGRUENT};
    /* Unlike a duplicate, a split runs none of the program's attribute callbacks. */
    PMPI_Comm_split(comm, 0, 0, &fs_job.comm);
    PMPI_Comm_set_errhandler(fs_job.comm, MPI_ERRORS_ARE_FATAL);
    PMPI_Comm_rank(fs_job.comm, &fs_job.rank);
    PMPI_Comm_size(fs_job.comm, &fs_job.size);
    fs_prepare_abort();
    fs_mark_as_rank();
    fs_settings_agree(fs_job.comm);

    MPI_Comm host;
    int host_rank, level;
    PMPI_Comm_split_type(fs_job.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    PMPI_Comm_rank(host, &host_rank);
    survey_processors(host);
    fs_job.first_on_host = first_peer_of(host);
    fs_job.node_comm = host;
    if (fs_settings.ranks_per_node) {
        PMPI_Comm_split(host, host_rank / (int)fs_settings.ranks_per_node, 0, &fs_job.node_comm);
        PMPI_Comm_free(&host);
    }
    fs_job.first_on_node = first_peer_of(fs_job.node_comm);
    PMPI_Query_thread(&level);

    if (fs_job.rank == 0 && getentropy(&fs_job.cookie, sizeof fs_job.cookie) != 0)
        fs_die("cannot draw a cookie for the job: %s", strerror(errno));
    uint64_t sums[] = {host_rank == 0, fs_job.first_on_node == fs_job.rank,
                       level == MPI_THREAD_MULTIPLE, fs_job.cookie};
    PMPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_UINT64_T, MPI_SUM, fs_job.comm);
    fs_job.hosts = (int)sums[0];
    fs_job.nodes = (int)sums[1];
    fs_job.multiple = (int)sums[2] == fs_job.size;
    fs_job.cookie = sums[3];
    /* Loading a topology takes tens of milliseconds, and on one node nothing depends on it. */
    if (fs_job.nodes > 1)
        survey_hardware();
    if (fs_settings.log_level == FS_LOG_TRACE && !FS_DEBUG && fs_job.rank == 0)
        fs_say("warning: FARSIDE_LOG_LEVEL=trace needs a build configured with --enable-debug; "
               "logging at level debug");
    fs_info(JOB, "peer %d of %d; %d ranks may run on its %d processors", fs_job.rank, fs_job.size,
            fs_job.sharers, CPU_COUNT(&fs_job.binding));
}

void fs_job_end(void)
{
    PMPI_Comm_free(&fs_job.node_comm);
    PMPI_Comm_free(&fs_job.comm);
}
