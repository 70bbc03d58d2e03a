/* Both tables are under the figures' lock. */
#include "mpi_shim/observe/library_window.h"

#include "mpi_shim/observe/record/windows.h"
#include "mpi_shim/runtime/ranks.h"
#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct window {
    MPI_Win handle;
    int row, size;
    int *peers; /* by rank; null if they are the ranks */
};

/* A request that loses its slot to another is waited for as a message would be. */
enum { REQUEST_BITS = 10 };
static struct request {
    MPI_Request handle;
    struct fs_completion completion;
} requests[1 << REQUEST_BITS];

static void *by_handle;
static int16_t path;

static int compare_handles(const void *a, const void *b)
{
    return fs_order((intptr_t)((const struct window *)a)->handle,
                    (intptr_t)((const struct window *)b)->handle);
}

static struct window *find(MPI_Win win)
{
    struct window *const *found =
        tfind(&(struct window){.handle = win}, &by_handle, compare_handles);
    return found ? *found : NULL;
}

/* The native back end has this path already. Beside the engine's it takes the last index. */
static int16_t native_path(void)
{
    char(*names)[sizeof *fs_figures.header->path_names] = fs_figures.header->path_names;
    const int16_t found = strcmp(names[0], "native") == 0 ? 0 : FS_NO_PATH - 1;
    memcpy(names[found], "native", sizeof "native");
    return found;
}

/* Returns whether every member is a rank of this job. */
static bool find_peers(struct window *window, MPI_Comm comm)
{
    PMPI_Comm_size(comm, &window->size);
    window->peers = fs_comm_ranks_in(comm, MPI_COMM_WORLD);
    bool within_job = true, is_in_order = true;
    for (int rank = 0; rank < window->size; rank++) {
        is_in_order &= window->peers[rank] == rank;
        if (window->peers[rank] == MPI_UNDEFINED) {
            window->peers[rank] = FS_NO_PEER;
            within_job = false;
        }
    }
    if (is_in_order) {
        free(window->peers);
        window->peers = NULL;
    }
    return within_job;
}

int fs_library_window_add(MPI_Win win, MPI_Comm comm, int64_t size)
{
    struct window *window = fs_calloc(1, sizeof *window);
    /* The processes of another job may be taking no profile. */
    if (find_peers(window, comm))
        PMPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT64_T, MPI_SUM, comm);
    window->handle = win;
    const int row = window->row = fs_window_row_new(size);
    pthread_mutex_lock(&fs_figures.lock);
    path = native_path();
    fs_tree_add(window, &by_handle, compare_handles);
    pthread_mutex_unlock(&fs_figures.lock);
    return row;
}

void fs_library_window_remove(MPI_Win win)
{
    pthread_mutex_lock(&fs_figures.lock);
    struct window *window = find(win);
    if (window) {
        tdelete(window, &by_handle, compare_handles);
        free(window->peers);
        free(window);
    }
    pthread_mutex_unlock(&fs_figures.lock);
}

void fs_library_window_name(MPI_Win win, const char *name)
{
    pthread_mutex_lock(&fs_figures.lock);
    struct window *window = find(win);
    if (window)
        window->row = fs_window_row_named(window->row, name);
    pthread_mutex_unlock(&fs_figures.lock);
}

struct fs_subject fs_library_subject(enum fs_cost cost, MPI_Win win, int rank)
{
    struct fs_subject subject = fs_plain_subject(cost);
    pthread_mutex_lock(&fs_figures.lock);
    const struct window *window = find(win);
    if (window)
        subject.window = window->row;
    if (window && rank >= 0 && rank < window->size) {
        subject.peer = window->peers ? window->peers[rank] : rank;
        subject.path = path;
    }
    pthread_mutex_unlock(&fs_figures.lock);
    return subject;
}

static struct request *slot_of(MPI_Request handle)
{
    return &requests[(uint64_t)(uintptr_t)handle * 0x9e3779b97f4a7c15U >> (64 - REQUEST_BITS)];
}

fs_ticket fs_library_ticket(struct fs_subject subject, const MPI_Request *request)
{
    static _Atomic fs_ticket last;
    const fs_ticket ticket = ++last;
    if (request) {
        pthread_mutex_lock(&fs_figures.lock);
        *slot_of(*request) =
            (struct request){*request, {subject.peer, subject.window, .ticket = ticket}};
        pthread_mutex_unlock(&fs_figures.lock);
    }
    return ticket;
}

void fs_library_requests_awaited(int count, const MPI_Request *handles, bool all)
{
    for (int i = 0; handles && i < count && fs_pending_any(); i++) {
        pthread_mutex_lock(&fs_figures.lock);
        struct request *slot = slot_of(handles[i]), found = *slot;
        if (all && found.handle == handles[i])
            slot->completion.ticket = FS_DONE;
        pthread_mutex_unlock(&fs_figures.lock);
        found.completion.is_partial = !all;
        if (found.handle == handles[i] && found.completion.ticket != FS_DONE)
            fs_span_awaits(found.completion);
    }
}
