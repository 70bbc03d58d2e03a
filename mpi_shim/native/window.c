/* Creates and frees the MPI library's windows, so that a failure reaches every member. */
#include "mpi_shim/native/window.h"

#include "mpi_shim/members/exchange.h"
#include "mpi_shim/native/creation_lock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Sizes are padded to this (FS_QUIRK_WINDOW_PADDING), which also keeps neighbours' parts in
 * different cache lines. */
enum { SIZE_UNIT = 64 };

static _Thread_local char failure[MPI_MAX_ERROR_STRING];

const char *fs_native_failure(void) { return failure; }

/* Libraries hang or crash when only some members fail, so each first sees whether it could. */
static bool has_room_for(int64_t size)
{
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}

static int open_window(struct fs_native_window *window, MPI_Comm comm, int64_t size, void **base)
{
    /* A window takes a communicator. */
    if (fs_has_quirk(FS_QUIRK_LAST_COMMUNICATOR)) {
        MPI_Comm trial;
        const int status = PMPI_Comm_dup(comm, &trial);
        if (status != MPI_SUCCESS)
            return status;
        PMPI_Comm_free(&trial);
    }
    /* A window on one rank is always allocated (FS_QUIRK_LONE_WINDOW). */
    if (fs_settings.win_allocate || window->common.size == 1)
        return PMPI_Win_allocate(size, 1, MPI_INFO_NULL, comm, base, &window->handle);
    *base = window->memory = aligned_alloc(SIZE_UNIT, size);
    return PMPI_Win_create(*base, size, 1, MPI_INFO_NULL, comm, &window->handle);
}

/* Owners load and store without telling MPI, which only the unified model allows. */
static bool is_unified(MPI_Win handle)
{
    int *model, found;
    PMPI_Win_get_attr(handle, MPI_WIN_MODEL, &model, &found);
    return found && *model == MPI_WIN_UNIFIED;
}

static bool try_window(struct fs_native_window *window, MPI_Comm comm, int64_t size, void **base)
{
    MPI_Errhandler handler;
    int length;
    PMPI_Comm_get_errhandler(comm, &handler);
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    const int status = open_window(window, comm, size, base);
    PMPI_Comm_set_errhandler(comm, handler);
    PMPI_Errhandler_free(&handler);
    if (status != MPI_SUCCESS)
        PMPI_Error_string(status, failure, &length);
    else if (!is_unified(window->handle))
        snprintf(failure, sizeof failure, "its windows have the separate memory model");
    return !failure[0];
}

/* The rest of a creation blocks in MPI, so the members first meet in a way that a hang report can
 * see. */
static bool all_have_room(MPI_Comm comm, int64_t size)
{
    int all = has_room_for(size);
    struct fs_collective meeting = {.comm = comm};
    PMPI_Iallreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, comm, &meeting.request);
    fs_await_collective(&meeting, fs_waiting_for(FS_WAIT_CREATION, -1, -1));
    return all;
}

/* Returns whether every member has its window. */
static bool exchange_members(struct fs_native_window *window, MPI_Comm comm, int64_t size,
                             bool made)
{
    struct fs_members *members = &window->common.members;
    struct fs_exchange exchange = fs_exchange_begin(comm, window->common.number);
    exchange.own[FS_SIZE] = size;
    exchange.own[FS_PLACE] = size ? (intptr_t)window->common.base : FS_ANY;
    exchange.own[FS_FAILED] = !made;
    fs_exchange_reduce(&exchange);
    made = !exchange.values.most[FS_FAILED];
    if (made) {
        fs_exchange_gather(&exchange);
        window->table =
            fs_calloc(1, fs_members_plan(members, &exchange.values, !exchange.is_small));
        fs_members_set_table(members, &exchange.values, window->table, true);
    }
    fs_exchange_end(&exchange);
    return made;
}

static void discard(struct fs_native_window *window)
{
    free(window->memory);
    fs_members_free(&window->common.members);
    free(window->table);
    free(window);
}

struct fs_window *fs_native_create(MPI_Comm comm, const struct fs_window_spec *spec)
{
    static _Atomic unsigned created;
    struct fs_native_window *window = fs_calloc(1, sizeof *window);
    struct fs_window *common = &window->common;
    PMPI_Comm_rank(comm, &common->rank);
    PMPI_Comm_size(comm, &common->size);
    common->number = (int)(++created % INT32_MAX);

    const int64_t size = (fs_min(spec->size, INT64_MAX / 2) / SIZE_UNIT + 1) * SIZE_UNIT;
    void *base = NULL;
    failure[0] = '\0';
    bool made = all_have_room(comm, size);
    if (made) {
        const int lock = fs_creation_lock(comm);
        made = try_window(window, comm, size, &base);
        common->base = spec->size ? base : NULL;
        made = exchange_members(window, comm, spec->size, made);
        fs_creation_unlock(lock);
    }
    if (!made) {
        discard(window);
        return NULL;
    }
    PMPI_Win_lock_all(MPI_MODE_NOCHECK, window->handle);
    return common;
}

void fs_native_destroy(struct fs_window *common)
{
    struct fs_native_window *window = (struct fs_native_window *)common;
    PMPI_Win_unlock_all(window->handle);
    PMPI_Win_free(&window->handle);
    discard(window);
}
