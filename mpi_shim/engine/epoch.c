/* A lock, an unlock or a signal takes the path that the member's data takes, which is what orders
 * it after that data. On the node, transfers are complete on return and the atomics here publish
 * them. */
#include "mpi_shim/engine/epoch.h"

#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/engine/route.h"
#include "mpi_shim/runtime/log.h"

bool fs_epoch_lock_is_remote(const struct fs_window *window, int rank)
{
    return window->member[rank].path == FS_PATH_REMOTE;
}

static bool is_acquired(void *request) { return fs_lock_try_acquire(request); }

void fs_epoch_lock(struct fs_window *window, int rank, enum fs_lock_mode mode,
                   const struct fs_transfer *first, bool release)
{
    const struct fs_member *member = &window->member[rank];
    fs_trace(LOCK, "locking rank %d of window %d in mode %d", rank, window->number, (int)mode);
    if (member->path == FS_PATH_REMOTE) {
        fs_stream_lock(window, rank, mode, first, release);
        return;
    }
    struct fs_lock_request request = fs_lock_enqueue(fs_control_of(window, rank), mode);
    if (!fs_lock_try_acquire(&request))
        fs_await(is_acquired, &request,
                 (struct fs_awaited){"a window lock", member->peer, window->number});
    if (first)
        fs_route_transfer(window, first);
    if (release)
        fs_epoch_unlock(window, rank, mode);
}

void fs_epoch_unlock(struct fs_window *window, int rank, enum fs_lock_mode mode)
{
    if (window->member[rank].path == FS_PATH_REMOTE) {
        fs_stream_unlock(window, rank, mode);
        return;
    }
    struct fs_control *control = fs_control_of(window, rank);
    fs_lock_release(control, mode);
    /* A remote origin may be next, and only this rank can tell it. */
    if (rank == window->rank && control->requested != control->released)
        fs_progress_poll();
}

void fs_epoch_signal(struct fs_window *window, int rank, int counter)
{
    if (window->member[rank].path == FS_PATH_REMOTE)
        fs_stream_signal(window, rank, counter);
    else
        atomic_fetch_add(&fs_control_of(window, rank)->counters[counter], 1);
}

bool fs_epoch_collect(struct fs_window *window, int counter, int count)
{
    atomic_int *value = &fs_engine_window(window)->control->counters[counter];
    if (atomic_load(value) < count)
        return false;
    atomic_fetch_sub(value, count);
    return true;
}
