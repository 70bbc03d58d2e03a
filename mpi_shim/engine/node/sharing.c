/* The collective steps by which the ranks of a host come to map the same memory. */
#include "mpi_shim/engine/node/sharing.h"

#include "mpi_shim/engine/memory/arena.h"
#include "mpi_shim/engine/memory/fork.h"
#include "mpi_shim/engine/memory/huge_pages.h"
#include "mpi_shim/engine/memory/lines.h"
#include "mpi_shim/engine/memory/node_map.h"
#include "mpi_shim/engine/node/shared_table.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <unistd.h>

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

/* The node's cache follows its arenas in their segment. It takes a small part of any limit. */
static int64_t wanted_cache(void)
{
    if (fs_job.nodes == 1 || fs_settings.cache == FS_CACHE_OFF)
        return 0;
    struct sysinfo host;
    struct rlimit space, file;
    sysinfo(&host);
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_FSIZE, &file);
    const int64_t usual = (int64_t)host.totalram * host.mem_unit / 64 * fs_job.hosts / fs_job.nodes;
    const int64_t bytes = fs_settings.cache_size == FS_AUTO ? usual : fs_settings.cache_size;
    return fs_min(bytes, fs_min((int64_t)(space.rlim_cur / 32), (int64_t)(file.rlim_cur / 4))) &
           -sysconf(_SC_PAGESIZE);
}

static int64_t wanted_span(int mates, int64_t cache)
{
    if (fs_settings.arena_size != FS_AUTO)
        return fs_settings.arena_size;
    /* Under a limit, most of the address space is left to the program. */
    struct rlimit space, file;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_FSIZE, &file);
    const int64_t full = full_span(mates);
    const int64_t padded = fs_min(full + full / (FS_PADDING_SHARE - 1), MOST_SPACE / mates);
    return fs_min(padded, fs_min((int64_t)(space.rlim_cur / 4 / mates),
                                 (int64_t)((file.rlim_cur - cache) / mates) - GRANULE));
}

/* Collective. The first member creates the segment and the others open it. All get it, or none. */
static struct fs_segment share(MPI_Comm comm, struct fs_segment_spec spec)
{
    int rank;
    struct fs_segment_offer offer = {0};
    struct fs_segment segment = {0};
    PMPI_Comm_rank(comm, &rank);
    if (rank == 0)
        segment = fs_segment_create(spec, &offer);
    PMPI_Bcast(&offer, sizeof offer, MPI_BYTE, 0, comm);
    if (rank != 0 && offer.address)
        segment = fs_segment_open(spec, &offer);
    if (fs_all(comm, segment.address != NULL))
        return segment;
    if (segment.address)
        fs_segment_unmap(&segment);
    return (struct fs_segment){0};
}

void *fs_node_share(MPI_Comm comm, int64_t size, int64_t alignment)
{
    const struct fs_segment segment =
        share(comm, (struct fs_segment_spec){.size = size, .alignment = alignment});
    if (segment.address)
        close(segment.descriptor);
    return segment.address;
}

static void map_arenas(MPI_Comm comm, int mates)
{
    int64_t cache = wanted_cache();
    PMPI_Allreduce(MPI_IN_PLACE, &cache, 1, MPI_INT64_T, MPI_MIN, comm);
    int64_t span = wanted_span(mates, cache);
    PMPI_Allreduce(MPI_IN_PLACE, &span, 1, MPI_INT64_T, MPI_MIN, comm);
    /* A smaller address space, or a debugger, may refuse so large a mapping. */
    for (int attempt = 0; attempt < 3 && span > 0 && !fs_node.arenas;
         attempt++, span /= 16, cache = 0) {
        fs_node.span = (span + GRANULE - 1) / GRANULE * GRANULE;
        fs_node.segment = share(comm, (struct fs_segment_spec){.size = fs_node.span * mates + cache,
                                                               .hint = (void *)FIRST_ADDRESS,
                                                               .sparse = true});
        fs_node.arenas = fs_node.segment.address;
    }
}

/* Reads the next mate's header through the kernel, which also proves that the pid is that mate. */
static bool can_use_cma(void)
{
    const struct fs_arena_header *next = fs_node_arena((fs_node.mate + 1) % fs_node.size);
    int peer = -1;
    const struct iovec here = {&peer, sizeof peer};
    const struct iovec there = {(char *)next->address + offsetof(struct fs_arena_header, peer),
                                sizeof peer};
    return fs_settings.cross_memory && process_vm_readv(next->pid, &here, 1, &there, 1, 0) > 0 &&
           peer == next->peer;
}

/* Collective. Yama lets a process admit one other, with its descendants. A parent that all mates
 * share is the launcher's daemon, whose descendants are the job. An earlier ancestor, or init, may
 * have strangers among its own. Returns whether every mate has admitted the others. */
static bool admit_mates(MPI_Comm comm)
{
    int parent = getppid();
    PMPI_Bcast(&parent, 1, MPI_INT, 0, comm);
    return fs_all(comm, fs_settings.cross_memory && parent > 1 && parent == getppid()) &&
           fs_all(comm, prctl(PR_SET_PTRACER, (unsigned long)parent, 0, 0, 0) == 0);
}

static void find_homes(void)
{
    const struct fs_home own = {fs_node.size > 1 ? (uintptr_t)fs_node_arena(fs_node.mate) : 0, -1};
    fs_node.homes = fs_calloc(fs_job.size, sizeof own);
    PMPI_Allgather(&own, sizeof own, MPI_BYTE, fs_node.homes, sizeof own, MPI_BYTE, fs_job.comm);
    for (int mate = 0; mate < fs_node.size; mate++)
        fs_node.homes[fs_node.peers[mate]].mate = mate;
}

static void start_cache(void)
{
    uint64_t salt = 0;
    if (fs_job.nodes > 1) {
        salt = fs_now() ^ (int64_t)getpid() << 40;
        PMPI_Bcast(&salt, 1, MPI_UINT64_T, 0, fs_job.comm);
    }
    const int64_t arenas = fs_node.span * fs_node.size;
    fs_lines_start(fs_at(fs_node.segment.address, arenas), fs_node.segment.size - arenas, salt);
}

void fs_node_start(void)
{
    MPI_Comm comm = fs_job.node_comm;
    fs_node = (struct fs_node){0};
    PMPI_Comm_size(comm, &fs_node.size);
    PMPI_Comm_rank(comm, &fs_node.mate);
    if (fs_node.size > 1)
        map_arenas(comm, fs_node.size);
    if (!fs_node.arenas) {
        const struct fs_segment_spec cache = {.size = wanted_cache() / fs_node.size,
                                              .sparse = true};
        fs_node = (struct fs_node){.arenas = (char *)&private_header, .size = 1};
        comm = MPI_COMM_SELF;
        if (cache.size > 0)
            fs_node.segment = fs_segment_create(cache, &(struct fs_segment_offer){0});
    }
    fs_fork_protect(fs_node.segment);
    start_cache();

    struct fs_arena_header *mine = fs_node_arena(fs_node.mate);
    mine->address = (intptr_t)mine;
    mine->pid = getpid();
    mine->peer = fs_job.rank;
    atomic_thread_fence(memory_order_seq_cst);
    fs_node.peers = fs_calloc(fs_node.size, sizeof *fs_node.peers);
    PMPI_Allgather(&fs_job.rank, 1, MPI_INT, fs_node.peers, 1, MPI_INT, comm);
    find_homes();
    fs_node.huge_pages = fs_huge_pages_start(fs_node.size > 1 ? (char *)mine : NULL, fs_node.span);
    if (fs_node.size == 1)
        return;
    fs_arena_start((char *)(mine + 1), fs_node.span - (int64_t)sizeof *mine);
    fs_info(MEMORY, "arena %d of %d has %" PRId64 " bytes at %p", fs_node.mate, fs_node.size,
            fs_node.span, (void *)mine);
    fs_node.addressable = fs_all(comm, fs_node_arena(0)->address == (intptr_t)fs_node.arenas &&
                                           fs_node.span >= full_span(fs_node.size));
    /* Trying first leaves in place whatever the MPI library has allowed. */
    fs_node.cross_memory =
        fs_all(comm, can_use_cma()) || (admit_mates(comm) && fs_all(comm, can_use_cma()));
}

void fs_node_stop(void)
{
    fs_shared_tables_collect();
    /* A program may go on using memory that it never freed. */
    const bool in_use = fs_arena_stop();
    if (!in_use && fs_node.segment.address) {
        fs_fork_protect((struct fs_segment){0});
        fs_segment_unmap(&fs_node.segment);
        fs_node.segment.address = NULL;
    }
    free(fs_node.peers);
    free(fs_node.homes);
}
