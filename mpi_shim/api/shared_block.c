/* Lays the members' parts out in one block, and has the back end share it. */
#include "mpi_shim/api/shared_block.h"

#include "mpi_shim/api/hints.h"
#include "mpi_shim/runtime/cache_line.h"
#include "mpi_shim/runtime/report.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* What one member asks for. */
struct part {
    int64_t size, alignment;
    int64_t allows_gaps;
    int64_t host_memory; /* as it sees it */
};

static int64_t host_memory(void)
{
    struct sysinfo host;
    sysinfo(&host);
    return (int64_t)(host.totalram + host.totalswap) * host.mem_unit;
}

/* Gives each part its offset from an address with the first part's alignment, which becomes the
 * strictest of all. Returns the total, or -1 if that is more than the host's memory: the block is
 * sparse, so the kernel would grant any size and end the job when it is used. */
static int64_t lay_out(struct part *parts, int count, int64_t *offsets)
{
    for (int i = 1; i < count; i++)
        parts[0].allows_gaps &= parts[i].allows_gaps;
    const int64_t limit = parts[0].host_memory;
    int64_t end = 0;
    for (int i = 0; i < count; i++) {
        if (parts[i].size > limit || parts[i].alignment > limit)
            return -1;
        const int64_t alignment = fs_max(parts[i].alignment, FS_CACHE_LINE);
        offsets[i] = parts[0].allows_gaps ? fs_round_up(end, alignment) : end;
        if ((end = offsets[i] + parts[i].size) > limit)
            return -1;
        parts[0].alignment = fs_max(parts[0].alignment, alignment);
    }
    return end;
}

/* The block starts out excluded from core dumps, and each member includes its own part. That splits
 * the mapping, and a process may have only so many. So a small block is included whole. */
static void include_in_core(const struct fs_win *w, char *part, int64_t size)
{
    enum { SMALL = 2 << 20 };
    const int64_t into_page = (intptr_t)part % sysconf(_SC_PAGESIZE);
    if (w->block_size <= SMALL)
        madvise(w->block, w->block_size, MADV_DODUMP);
    else if (size > 0)
        madvise(part - into_page, into_page + size, MADV_DODUMP);
}

enum fs_sharing fs_shared_block_create(struct fs_win *w, MPI_Comm comm, int64_t size,
                                       int64_t alignment)
{
    int rank, ranks;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &ranks);
    struct part *parts = fs_calloc(ranks, sizeof *parts);
    int64_t *offsets = fs_calloc(ranks, sizeof *offsets);
    parts[rank] = (struct part){size, alignment, fs_hints_allow_gaps(w), host_memory()};
    struct fs_collective exchange = {.comm = comm};
    PMPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, parts, sizeof *parts, MPI_BYTE, comm,
                    &exchange.request);
    fs_finish_collective(fs_shim, NULL, FS_WAIT_CREATION, &exchange);

    const int64_t total = lay_out(parts, ranks, offsets);
    w->parts = fs_calloc(ranks, sizeof *w->parts);
    w->block_size = fs_max(total, 1);
    if (total >= 0)
        w->block = fs_shim->memory->share(comm, w->block_size, parts[0].alignment);
    /* An empty part has an address only where addresses are promised to be consecutive. */
    for (int i = 0; i < ranks && w->block; i++)
        w->parts[i] = parts[i].size == 0 && parts[0].allows_gaps ? NULL : w->block + offsets[i];
    if (w->block)
        include_in_core(w, w->parts[rank], size);
    free(offsets);
    free(parts);
    if (total < 0)
        return FS_SHARING_TOO_LARGE;
    return w->block ? FS_SHARING_DONE : FS_SHARING_REFUSED;
}

void fs_shared_block_free(struct fs_win *w)
{
    if (w->block)
        munmap(w->block, w->block_size);
    free(w->parts);
}
