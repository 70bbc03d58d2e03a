#include "mpi_shim/engine/node.h"

#include "mpi_shim/engine/fork.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/layout.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <unistd.h>

struct fs_node fs_node;

/* Between the heap and the libraries lie tens of terabytes that no process uses, so all mates can
 * have this range. */
static const int64_t FIRST_ADDRESS = INT64_C(1) << 45, MOST_SPACE = INT64_C(1) << 45;
static const int64_t GRANULE = 2 << 20;

static struct fs_arena_header private_header;

/* Enough for one rank to hold all of the host's memory. */
static int64_t full_span(int mates)
{
    struct sysinfo host;
    sysinfo(&host);
    return fs_min((int64_t)(host.totalram + host.totalswap) * host.mem_unit, MOST_SPACE / mates);
}

static int64_t wanted_span(int mates)
{
    if (fs_settings.arena_size != FS_AUTO)
        return fs_settings.arena_size;
    /* Under a limit, most of the address space is left to the program. */
    struct rlimit space, file;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_FSIZE, &file);
    return fs_min(full_span(mates), fs_min((int64_t)(space.rlim_cur / 4 / mates),
                                           (int64_t)(file.rlim_cur / mates) - GRANULE));
}

static void map_arenas(MPI_Comm comm, int mates)
{
    int64_t span = wanted_span(mates);
    PMPI_Allreduce(MPI_IN_PLACE, &span, 1, MPI_INT64_T, MPI_MIN, comm);
    /* A smaller address space, or a debugger, may refuse so large a mapping. */
    for (int attempt = 0; attempt < 3 && span > 0 && !fs_node.arenas; attempt++, span /= 16) {
        fs_node.span = (span + GRANULE - 1) / GRANULE * GRANULE;
        fs_node.segment =
            fs_segment_share_sparse(comm, fs_node.span * mates, (void *)FIRST_ADDRESS);
        fs_node.arenas = fs_node.segment.address;
    }
}

/* Reads the next mate's header through the kernel, which also proves that the pid is that mate. */
static bool can_cross(void)
{
    const struct fs_arena_header *next = fs_node_arena((fs_node.mate + 1) % fs_node.size);
    int peer = -1;
    const struct iovec here = {&peer, sizeof peer};
    const struct iovec there = {(char *)next->address + offsetof(struct fs_arena_header, peer),
                                sizeof peer};
    return fs_settings.cross_memory && process_vm_readv(next->pid, &here, 1, &there, 1, 0) > 0 &&
           peer == next->peer;
}

void fs_node_start(void)
{
    MPI_Comm comm = fs_job.node_comm;
    fs_node = (struct fs_node){0};
    PMPI_Comm_size(comm, &fs_node.size);
    PMPI_Comm_rank(comm, &fs_node.mate);
    if (fs_node.size > 1)
        map_arenas(comm, fs_node.size);
    fs_fork_protect(fs_node.segment);
    if (!fs_node.arenas) {
        fs_node = (struct fs_node){.arenas = (char *)&private_header, .size = 1};
        comm = MPI_COMM_SELF;
    }

    struct fs_arena_header *mine = fs_node_arena(fs_node.mate);
    mine->address = (intptr_t)mine;
    mine->pid = getpid();
    mine->peer = fs_job.rank;
    atomic_thread_fence(memory_order_seq_cst);
    fs_node.peers = fs_calloc(fs_node.size, sizeof *fs_node.peers);
    PMPI_Allgather(&fs_job.rank, 1, MPI_INT, fs_node.peers, 1, MPI_INT, comm);
    if (fs_node.size == 1)
        return;
    fs_node.addressable = fs_all(comm, fs_node_arena(0)->address == (intptr_t)fs_node.arenas &&
                                           fs_node.span >= full_span(fs_node.size));
    fs_node.cross_memory = fs_all(comm, can_cross());
}

void fs_node_stop(bool unmap)
{
    if (unmap && fs_node.segment.address) {
        fs_fork_protect((struct fs_segment){0});
        fs_segment_unmap(&fs_node.segment);
        fs_node.segment.address = NULL;
    }
    free(fs_node.peers);
}

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int fs_node_mate_of(int peer)
{
    const int *found = bsearch(&peer, fs_node.peers, fs_node.size, sizeof peer, by_value);
    return found ? (int)(found - fs_node.peers) : -1;
}
