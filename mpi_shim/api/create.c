/* Creating and freeing windows. A member that cannot go on still takes part, so that all fail. */
#include "mpi_shim/api/access.h"
#include "mpi_shim/api/active.h"
#include "mpi_shim/api/comm.h"
#include "mpi_shim/api/hints.h"
#include "mpi_shim/api/shared_block.h"
#include "mpi_shim/runtime/report.h"

#include <limits.h>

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
    if (wish->unit < 1)
        return (struct failure){MPI_ERR_DISP, "the displacement unit is not positive"};
    if (!wish->handle || (allocates && !wish->allocated))
        return (struct failure){MPI_ERR_ARG, "a place for a result is NULL"};
    if (!allocates && !wish->base && wish->size > 0)
        return (struct failure){MPI_ERR_ARG, "the base is NULL but the size is not 0"};
    return (struct failure){MPI_SUCCESS, NULL};
}

static struct fs_win *new_win(const struct wish *wish)
{
    int rank, ranks;
    PMPI_Comm_rank(wish->comm, &rank);
    PMPI_Comm_size(wish->comm, &ranks);
    struct fs_win *w = fs_calloc(1, sizeof *w + ranks * sizeof *w->target);
    w->references = 1;
    w->stashed = w->posted_count = -1;
    w->any_mapped = wish->flavour == MPI_WIN_FLAVOR_SHARED;
    for (int i = 0; i < ranks; i++)
        w->target[i].mapped = w->any_mapped || i == rank;
    w->size = wish->size;
    w->unit = wish->unit > INT_MAX ? MPI_UNDEFINED : (int)wish->unit;
    w->flavour = wish->flavour;
    w->model = MPI_WIN_UNIFIED;
    PMPI_Comm_group(wish->comm, &w->group);
    fs_hints_set(w, wish->info);
    return w;
}

static void discard(struct fs_win *w)
{
    fs_shared_block_free(w);
    PMPI_Group_free(&w->group);
    fs_win_release(w);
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
                                  .unit = wish->unit,
                                  .epochs = true};
    if (wish->flavour == MPI_WIN_FLAVOR_ALLOCATE) {
        spec.memory = FS_ALLOCATED;
        spec.alignment = fs_hinted_alignment(wish->info);
    } else if (wish->flavour == MPI_WIN_FLAVOR_DYNAMIC) {
        spec.memory = FS_DYNAMIC;
    } else if (wish->flavour == MPI_WIN_FLAVOR_SHARED) {
        const enum fs_sharing sharing = fs_shared_block_create(w, wish->comm, fs_max(wish->size, 0),
                                                               fs_hinted_alignment(wish->info));
        if (sharing == FS_SHARING_REFUSED) {
            discard(w);
            return false;
        }
        if (sharing == FS_SHARING_TOO_LARGE && !failure.cause)
            failure = (struct failure){MPI_ERR_NO_MEM,
                                       "the ranks' sizes add up to more than the host's memory"};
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
