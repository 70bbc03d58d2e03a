/* Fences, and post, start, complete and wait. */
#include "mpi_shim/api/epoch/active.h"

#include "mpi_shim/api/epoch/access.h"
#include "mpi_shim/runtime/ranks.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

void fs_win_barrier(struct fs_win *w, const char *call, enum fs_wait_kind kind)
{
    const int64_t rank = w->window->rank, size = w->window->size;
    for (int64_t round = 0, distance = 1; distance < size; round++, distance *= 2) {
        const int counter = FS_SIGNAL_ROUND + (int)round,
                  from = (int)((rank - distance + size) % size);
        fs_shim->sync->signal(w->window, (int)((rank + distance) % size), counter);
        fs_await_signals(w, counter, 1, fs_waiting_in(call, kind, fs_peer_of(w, from)));
    }
}

static int bad_assertion(const struct fs_win *w, const char *call, int assertion)
{
    return fs_win_error(w, call, MPI_ERR_ASSERT,
                        "assertion %d has a mode that this call does not take", assertion);
}

/* Whether fs_win_barrier signals that peer in one of its rounds. */
static bool is_signalled(const struct fs_win *w, int peer)
{
    const int64_t rank = w->window->rank, size = w->window->size;
    for (int64_t distance = 1; distance < size; distance *= 2)
        if (fs_peer_of(w, (int)((rank + distance) % size)) == peer)
            return true;
    return false;
}

/* A signal follows the data. So a target that gets one has the data before it passes the fence, and
 * its gates keep everyone out until then. Such a target need not acknowledge anything, except in a
 * dynamic window, where only it can find fault with an address. */
static bool needs_flush(const struct fs_win *w)
{
    if (!w->window->has_gates || w->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return true;
    int left, *peers = fs_shim->backend.unflushed(&left);
    while (left > 0 && is_signalled(w, peers[left - 1]))
        left--;
    free(peers);
    return left > 0;
}

static int fence(struct fs_win *w, const char *call, int assertion)
{
    if (assertion & ~(MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED))
        return bad_assertion(w, call, assertion);
    if (w->locks > 0 || w->locked_all || w->started || w->posted_count >= 0)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "another kind of epoch is still open");
    const bool only_opens = w->window->has_gates && (assertion & MPI_MODE_NOPRECEDE);
    fs_tend_memory();
    fs_progress_begin_exchange();
    if (w->open_to_all && (only_opens || needs_flush(w)))
        fs_shim->backend.flush(FS_ALL_PEERS);
    if (!only_opens)
        fs_win_barrier(w, call, FS_WAIT_FENCE);
    if (w->window->has_gates && w->open_to_all)
        fs_shim->backend.wait(FS_ALL_PEERS, FS_LATEST);
    if (w->window->has_gates)
        fs_shim->sync->pass_fence(w->window, call);
    fs_progress_end_exchange();
    fs_tend_memory();
    w->open_to_all = false;
    w->fenced = !(assertion & MPI_MODE_NOSUCCEED);
    return fs_poll_and_check(w, call);
}

/* The window's ranks of a group's members; null if one is not in the window. */
static int *ranks_of(const struct fs_win *w, MPI_Group group, int *count)
{
    if (group == MPI_GROUP_NULL)
        return NULL;
    PMPI_Group_size(group, count);
    int *ranks = fs_group_ranks_in(group, w->group);
    for (int i = 0; i < *count; i++) {
        if (ranks[i] == MPI_UNDEFINED) {
            free(ranks);
            return NULL;
        }
    }
    return ranks;
}

static int bad_group(const struct fs_win *w, const char *call)
{
    return fs_win_error(w, call, MPI_ERR_GROUP, "the group is not part of the window's");
}

static int post(struct fs_win *w, const char *call, MPI_Group group, int assertion)
{
    if (assertion & ~(MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT))
        return bad_assertion(w, call, assertion);
    if (w->posted_count >= 0)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "an epoch of MPI_Win_post is still open");
    int count, *origins = ranks_of(w, group, &count);
    if (!origins)
        return bad_group(w, call);
    fs_tend_memory();
    fs_synchronize();
    for (int i = 0; i < count && !(assertion & MPI_MODE_NOCHECK); i++)
        fs_shim->sync->signal(w->window, origins[i], FS_SIGNAL_POST + w->window->rank);
    w->posted = origins;
    w->posted_count = count;
    return MPI_SUCCESS;
}

static int start(struct fs_win *w, const char *call, MPI_Group group, int assertion)
{
    if (assertion & ~MPI_MODE_NOCHECK)
        return bad_assertion(w, call, assertion);
    const char *epoch = w->locks > 0 ? "MPI_Win_lock" : fs_access_in_progress(w);
    if (epoch)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "an epoch of %s is still open", epoch);
    w->started = ranks_of(w, group, &w->started_count);
    if (!w->started)
        return bad_group(w, call);
    fs_access_leave_fence(w);
    fs_synchronize();
    for (int i = 0; i < w->started_count; i++) {
        fs_target(&w->targets, w->started[i])->access = assertion ? FS_POSTED : FS_UNPOSTED;
        /* Loads and stores may follow. */
        if (fs_target(&w->targets, w->started[i])->mapped && w->started[i] != w->window->rank)
            fs_access_open(w, w->started[i]);
    }
    return MPI_SUCCESS;
}

/* The signal follows the operations to each target, so only local completion is left to wait for.
 */
static int complete(struct fs_win *w, const char *call)
{
    if (!w->started)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "MPI_Win_start has not been called");
    fs_progress_begin_exchange();
    for (int i = 0; i < w->started_count; i++) {
        fs_access_open(w, w->started[i]);
        fs_shim->sync->signal(w->window, w->started[i], FS_SIGNAL_COMPLETE);
        fs_target(&w->targets, w->started[i])->access = FS_CLOSED;
    }
    for (int i = 0; i < w->started_count; i++) {
        /* Only the target can find fault with an address in a dynamic window. */
        if (w->flavour == MPI_WIN_FLAVOR_DYNAMIC)
            fs_shim->backend.flush(fs_peer_of(w, w->started[i]));
        else
            fs_shim->backend.wait(fs_peer_of(w, w->started[i]), FS_LATEST);
    }
    fs_progress_end_exchange();
    free(w->started);
    w->started = NULL;
    return fs_poll_and_check(w, call);
}

/* Without `done`, waits. */
static int end_exposure(struct fs_win *w, const char *call, int *done)
{
    if (w->posted_count < 0)
        return fs_win_error(w, call, MPI_ERR_RMA_SYNC, "MPI_Win_post has not been called");
    if (done) {
        fs_shim->poll();
        *done = fs_shim->sync->collect(w->window, FS_SIGNAL_COMPLETE, w->posted_count);
    } else {
        fs_await_signals(w, FS_SIGNAL_COMPLETE, w->posted_count,
                         fs_waiting_for(FS_WAIT_COMPLETE, -1, 0));
    }
    if (!done || *done) {
        fs_synchronize();
        w->posted_count = -1;
        free(w->posted);
    }
    return fs_poll_and_check(w, call);
}

FS_WINDOW_ENTRY(Win_fence, fence(w, call, assertion))
FS_WINDOW_ENTRY(Win_post, post(w, call, group, assertion))
FS_WINDOW_ENTRY(Win_start, start(w, call, group, assertion))
FS_WINDOW_ENTRY(Win_complete, complete(w, call))
FS_WINDOW_ENTRY(Win_wait, end_exposure(w, call, NULL))
FS_WINDOW_ENTRY(Win_test, done ? end_exposure(w, call, done)
                               : fs_win_error(w, call, MPI_ERR_ARG, "the flag is NULL"))
