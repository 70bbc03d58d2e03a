/* Creating and freeing windows. A member that cannot go on still takes part, so that all fail. */
#include "mpi_shim/api/access.h"
#include "mpi_shim/api/active.h"
#include "mpi_shim/api/comm.h"
#include "mpi_shim/api/hints.h"
#include "mpi_shim/runtime/report.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>

struct wish {
    const char *call;
    int flavour;
    void *base, **allocated;
    MPI_Aint size, unit;
    MPI_Info info;
    MPI_Comm comm;
    MPI_Win *handle;
};

struct failure {
    int class;
    const char *cause;
};

static struct failure check(const struct wish *wish)
{
    const bool allocates =
        wish->flavour == MPI_WIN_FLAVOR_ALLOCATE || wish->flavour == MPI_WIN_FLAVOR_SHARED;
    if (wish->size < 0)
        return (struct failure){MPI_ERR_SIZE, "the size is negative"};
    if (wish->unit < 1 || wish->unit > INT_MAX)
        return (struct failure){MPI_ERR_DISP, "the displacement unit is not from 1 to 2147483647"};
    if (!wish->handle || (allocates && !wish->allocated))
        return (struct failure){MPI_ERR_ARG, "a place for a result is NULL"};
    if (!allocates && !wish->base && wish->size > 0)
        return (struct failure){MPI_ERR_ARG, "the base is NULL but the size is not 0"};
    return (struct failure){MPI_SUCCESS, NULL};
}

/* Collective. Maps one block, in which the members' parts follow each other. */
static bool share_block(struct fs_win *w, MPI_Comm comm, int64_t size)
{
    enum { CACHE_LINE = 64 };
    int rank, ranks;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &ranks);
    int64_t *sizes = fs_calloc(ranks, sizeof *sizes);
    sizes[rank] = fs_min(size, INT64_MAX / 2 / ranks);
    if (fs_hints_allow_gaps(w))
        sizes[rank] = (sizes[rank] + CACHE_LINE - 1) & -CACHE_LINE;
    MPI_Request request;
    PMPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, sizes, 1, MPI_INT64_T, comm, &request);
    fs_shim->await_request(&request, MPI_STATUS_IGNORE,
                           (struct fs_awaited){"MPI_Win_allocate_shared", -1, -1});

    for (int i = 0; i < ranks; i++)
        w->block_size += sizes[i];
    w->block_size = fs_max(w->block_size, 1);
    w->block = fs_shim->backend.share(comm, w->block_size);
    w->parts = fs_calloc(ranks, sizeof *w->parts);
    /* An empty part has an address only where addresses are promised to be consecutive. */
    char *next = w->block;
    for (int i = 0; i < ranks && next; next += sizes[i++])
        w->parts[i] = sizes[i] == 0 && fs_hints_allow_gaps(w) ? NULL : next;
    free(sizes);
    return w->block != NULL;
}

static struct fs_win *new_win(const struct wish *wish)
{
    int ranks;
    PMPI_Comm_size(wish->comm, &ranks);
    struct fs_win *w = fs_calloc(1, sizeof *w + ranks * sizeof *w->target);
    w->deferred = w->posted_count = -1;
    w->size = wish->size;
    w->unit = (int)wish->unit;
    w->flavour = wish->flavour;
    w->model = MPI_WIN_UNIFIED;
    PMPI_Comm_group(wish->comm, &w->group);
    fs_hints_set(w, wish->info);
    return w;
}

static void discard(struct fs_win *w)
{
    if (w->block)
        munmap(w->block, w->block_size);
    PMPI_Group_free(&w->group);
    free(w->parts);
    free(w);
}

/* Returns false if the MPI library had better try: sharing a block can be refused. */
static bool create(const struct wish *wish, int *status)
{
    if (!fs_comm_is_served(wish->comm))
        return false;
    struct fs_win *w = new_win(wish);
    struct failure failure = check(wish);
    struct fs_window_spec spec = {.memory = FS_GIVEN,
                                  .base = wish->base,
                                  .size = wish->size,
                                  .unit = w->unit,
                                  .epochs = true};
    if (wish->flavour == MPI_WIN_FLAVOR_ALLOCATE) {
        spec.memory = FS_ALLOCATED;
        spec.alignment = fs_hinted_alignment(wish->info);
    } else if (wish->flavour == MPI_WIN_FLAVOR_DYNAMIC) {
        spec.memory = FS_DYNAMIC;
    } else if (wish->flavour == MPI_WIN_FLAVOR_SHARED) {
        if (!share_block(w, wish->comm, fs_max(wish->size, 0))) {
            discard(w);
            return false;
        }
        int rank;
        PMPI_Comm_rank(wish->comm, &rank);
        spec.base = w->parts[rank];
        spec.maps = w->parts;
    }
    if (!failure.cause && fs_carrier_acquire(w) != MPI_SUCCESS)
        failure = (struct failure){
            MPI_ERR_OTHER,
            "the MPI library cannot make the window that carries the handle; free some windows or "
            "communicators, and with Open MPI do not exclude osc/sm"};
    spec.doomed = failure.cause != NULL;
    w->window = fs_shim->backend.create(wish->comm, &spec);
    if (!w->window) {
        if (!failure.cause) {
            fs_carrier_release(w);
            failure = (struct failure){
                MPI_ERR_NO_MEM, "some rank is out of memory, or was refused for its own reason"};
        }
        discard(w);
        *status = fs_comm_error(wish->comm, wish->call, failure.class, failure.cause);
        return true;
    }
    if (wish->allocated)
        *wish->allocated = (void *)w->window->member[w->window->rank].base;
    *wish->handle = w->handle;
    *status = MPI_SUCCESS;
    return true;
}

#define CREATION_ENTRY(name, parameters, arguments, ...)                                          \
    FS_ENTRIES(                                                                                   \
        name, parameters, arguments, int status,                                                  \
        create(                                                                                   \
            &(struct wish){.call = call, .info = info, .comm = comm, .handle = win, __VA_ARGS__}, \
            &status),                                                                             \
        status)

#define ALLOCATION_ENTRY(name, Unit, kind)                                                        \
    CREATION_ENTRY(                                                                               \
        name, (MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win), \
        (size, unit, info, comm, base, win), .flavour = kind, .allocated = base, .size = size,    \
        .unit = unit)

#define SIZED_ENTRIES(suffix, Unit)                                                          \
    CREATION_ENTRY(                                                                          \
        Win_create##suffix,                                                                  \
        (void *base, MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, MPI_Win *win),  \
        (base, size, unit, info, comm, win), .flavour = MPI_WIN_FLAVOR_CREATE, .base = base, \
        .size = size, .unit = unit)                                                          \
    ALLOCATION_ENTRY(Win_allocate##suffix, Unit, MPI_WIN_FLAVOR_ALLOCATE)                    \
    ALLOCATION_ENTRY(Win_allocate_shared##suffix, Unit, MPI_WIN_FLAVOR_SHARED)

SIZED_ENTRIES(, int)
#if MPI_VERSION >= 4
SIZED_ENTRIES(_c, MPI_Aint)
#endif
CREATION_ENTRY(Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win), (info, comm, win),
               .flavour = MPI_WIN_FLAVOR_DYNAMIC, .unit = 1)

static int destroy(struct fs_win *w, const char *call, MPI_Win *handle)
{
    const char *epoch = fs_access_in_progress(w);
    if (w->locks > 0 || w->posted_count >= 0)
        epoch = w->locks > 0 ? "MPI_Win_lock" : "MPI_Win_post";
    if (epoch)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "an epoch of %s is still open", epoch);
    fs_win_barrier(w, call);
    const int status = fs_carrier_release(w);
    fs_shim->backend.destroy(w->window);
    discard(w);
    *handle = MPI_WIN_NULL;
    return status;
}

FS_ENTRIES(Win_free, (MPI_Win * win), (win), struct fs_win *w = win ? fs_win_of(*win) : NULL, w,
           destroy(w, call, win))
