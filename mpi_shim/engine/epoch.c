/* A lock, an unlock or a signal takes the path that the member's data takes, which is what orders
 * it after that data. On the node, transfers are complete on return and the atomics here publish
 * them. */
#include "mpi_shim/engine/epoch.h"

#include "mpi_shim/engine/cache/promise.h"
#include "mpi_shim/engine/fence.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/engine/remote/stream_sync.h"
#include "mpi_shim/engine/route.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"

static bool lock_is_remote(const struct fs_window *window, int rank)
{
    return fs_member(window, rank).path == FS_PATH_REMOTE;
}

struct lock_wait {
    struct fs_lock_request request;
    struct fs_resource name;
};

static bool is_acquired(void *wait)
{
    return fs_lock_try_acquire(&((struct lock_wait *)wait)->request);
}

static void explain_lock(void *argument, struct fs_explanation *explanation)
{
    const struct lock_wait *wait = argument;
    const struct fs_lock_view view = fs_lock_view_of(&wait->request);
    fs_lock_explain(wait->name, wait->request.mode, &view, explanation);
}

static void unlock(struct fs_window *window, int rank, enum fs_lock_mode mode)
{
    const struct fs_member member = fs_member(window, rank);
    fs_promise_synchronize();
    if (member.path == FS_PATH_REMOTE) {
        fs_stream_unlock(window, rank, mode);
        return;
    }
    struct fs_control *control = member.control;
    fs_lock_release(control, mode, fs_job.rank);
    /* A remote origin may be next, and only this rank can tell it. */
    if (rank == window->rank && control->requested != control->released)
        fs_progress_poll();
}

static void lock(struct fs_window *window, int rank, enum fs_lock_mode mode,
                 const struct fs_transfer *first, bool release)
{
    const struct fs_member member = fs_member(window, rank);
    fs_trace(LOCK, "locking rank %d of window %d in mode %d", rank, window->number, (int)mode);
    fs_promise_synchronize();
    if (member.path == FS_PATH_REMOTE) {
        if (first)
            fs_promise_note(window, first);
        fs_stream_lock(window, rank, mode, first, first ? fs_route_ways(window, first) : 0,
                       release);
        if (first)
            fs_promise_note(window, first);
        fs_promise_synchronize();
        return;
    }
    struct fs_lock_request request = fs_lock_enqueue(member.control, mode, fs_job.rank);
    if (!fs_lock_try_acquire(&request))
        fs_await_explained(
            is_acquired, explain_lock, &(struct lock_wait){request, fs_lock_name(window, rank)},
            fs_waiting_for(FS_WAIT_LOCK, fs_member_peer(window, rank), window->number));
    fs_promise_synchronize();
    if (first)
        fs_route_transfer(window, first);
    if (release)
        unlock(window, rank, mode);
}

static bool reaches_us_by_messages(struct fs_window *window, int rank)
{
    return window->homes[fs_member_peer(window, rank)].mate < 0 ||
           (rank != window->rank && fs_engine_window(window)->own.path == FS_PATH_REMOTE);
}

static void send_signal(struct fs_window *window, int rank, int counter)
{
    const struct fs_member member = fs_member(window, rank);
    fs_promise_synchronize();
    if (counter >= FS_SIGNAL_POST && window->has_gates && reaches_us_by_messages(window, rank))
        fs_stream_post(fs_engine_window(window), rank);
    else if (member.path == FS_PATH_REMOTE)
        fs_stream_signal(window, rank, counter);
    else
        fs_control_signal(member.control,
                          counter < FS_SIGNAL_POST ? counter : FS_SIGNAL_POST + fs_node.mate,
                          fs_job.rank);
}

static bool collect(struct fs_window *common, int counter, int count)
{
    struct fs_engine_window *window = fs_engine_window(common);
    if (counter >= FS_SIGNAL_POST) {
        const int poster = counter - FS_SIGNAL_POST;
        if (reaches_us_by_messages(common, poster))
            return fs_stream_collect_posts(window, poster, count);
        counter = FS_SIGNAL_POST + common->homes[fs_member_peer(common, poster)].mate;
    }
    atomic_int *value = &window->control->counters[counter];
    if (atomic_load(value) < count)
        return false;
    atomic_fetch_sub(value, count);
    return true;
}

static bool follow_post(struct fs_window *window, int rank)
{
    if (!window->has_gates || fs_member(window, rank).path != FS_PATH_REMOTE)
        return false;
    fs_stream_follow_post(window, rank);
    /* A get from the cache passes no gate, and could find a line that a node-mate has fetched
     * during the target's last epoch. */
    if (fs_engine_window(window)->is_promised) {
        fs_stream_flush(fs_member_peer(window, rank));
        fs_promise_synchronize();
    }
    return true;
}

static int completers(struct fs_window *window, int peers[FS_MOST_COMPLETERS])
{
    const struct fs_control *control = fs_engine_window(window)->control;
    const int count = control->counters[FS_SIGNAL_COMPLETE];
    for (int i = 0; i < count && i < FS_MOST_COMPLETERS; i++)
        peers[i] = control->completers[i];
    return count;
}

const struct fs_sync_ops fs_epoch_ops = {
    .lock_is_remote = lock_is_remote,
    .lock = lock,
    .unlock = unlock,
    .signal = send_signal,
    .collect = collect,
    .follow_post = follow_post,
    .pass_fence = fs_fence_pass,
    .lock_name = fs_lock_name,
    .completers = completers,
};
