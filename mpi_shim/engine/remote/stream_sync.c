/* The locks, signals and gates of epochs, for remote members. */
#include "mpi_shim/engine/remote/stream_sync.h"

#include "mpi_shim/engine/remote/fetch.h"
#include "mpi_shim/engine/remote/issue.h"
#include "mpi_shim/engine/remote/posts.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"

#include <limits.h>
#include <string.h>

static uint32_t last_token;

static bool is_granted(void *wait)
{
    return ((struct fs_lock_wait *)wait)->state != FS_LOCK_WAITING;
}

static void explain_lock(void *argument, struct fs_explanation *explanation)
{
    struct fs_lock_wait *wait = argument;
    fs_issue_explain(&wait->name.host, explanation);
    if (explanation->need != FS_NEED_UNKNOWN)
        return;
    fs_driver_lock();
    fs_lock_explain(wait->name, wait->mode, &wait->view, explanation);
    fs_driver_unlock();
}

/* The transfer and the unlock go with the request, in the hope that the lock is free. If it is
 * not, the target drops them rather than hold them, and they are sent again after the grant. Only
 * what is in a batch can be dropped, so the first attempt takes no other way. */
void fs_stream_lock(struct fs_window *window, int rank, enum fs_lock_mode mode,
                    const struct fs_transfer *first, unsigned ways, bool release)
{
    struct fs_peer *peer = fs_issue_begin(window, rank);
    struct fs_lock_wait wait = {
        .token = ++last_token, .name = fs_lock_name(window, rank), .mode = mode};
    LIST_INSERT_HEAD(&peer->lock_waits, &wait, link);
    fs_issue_record(peer, window, rank,
                    (struct fs_wire_record){FS_WIRE_LOCK, mode, .run = wait.token});
    if (first)
        fs_issue_transfer(peer, window, first, ways & FS_ASK_FOR_KEY, FS_WIRE_GUARDED);
    if (release)
        fs_issue_record(peer, window, rank,
                        (struct fs_wire_record){FS_WIRE_UNLOCK, mode, .flags = FS_WIRE_GUARDED});
    fs_completion_owe(peer, peer->issued);
    peer->to_ask = peer->issued;
    fs_issue_send(peer);
    fs_driver_unlock();

    fs_await_explained(is_granted, explain_lock, &wait,
                       fs_waiting_for(FS_WAIT_LOCK, fs_member_peer(window, rank), window->number));
    if (wait.state == FS_LOCK_GRANTED_LATE && first)
        fs_stream_transfer(window, first, ways);
    if (wait.state == FS_LOCK_GRANTED_LATE && release)
        fs_stream_unlock(window, rank, mode);
}

/* If the epoch's transfers are acknowledged already, the unlock has nothing left to confirm and no
 * flush waits for it. That needs a target with a thread, which takes it in whatever it is doing. */
void fs_stream_unlock(struct fs_window *window, int rank, enum fs_lock_mode mode)
{
    struct fs_peer *peer = fs_issue_begin(window, rank);
    const bool confirmed = peer->acknowledged.ticket >= peer->to_flush && fs_driver_has_thread();
    fs_issue_record(peer, window, rank,
                    (struct fs_wire_record){.kind = FS_WIRE_UNLOCK, .op = mode});
    if (!confirmed)
        fs_completion_owe(peer, peer->issued);
    fs_issue_end(peer, confirmed);
}

/* The target acts on a signal when it arrives, so the origin needs no acknowledgement of it. */
void fs_stream_signal(struct fs_window *window, int rank, int counter)
{
    /* The other end mostly signals at the same time, which should not wake the thread. */
    fs_progress_take_over();
    struct fs_peer *peer = fs_issue_begin(window, rank);
    const fs_ticket ticket = fs_issue_record(
        peer, window, rank, (struct fs_wire_record){FS_WIRE_SIGNAL, .run = counter});
    fs_issue_end(peer, true);
    fs_stream_wait(fs_member_peer(window, rank), ticket);
}

bool fs_stream_collect_posts(struct fs_engine_window *window, int rank, int count)
{
    fs_driver_lock();
    const bool collected = fs_posts_collect(&window->received_posts, rank, count);
    fs_driver_unlock();
    return collected;
}

struct gate_query {
    struct fs_window *window;
    int rank;
    struct fs_wire_record record;
    struct fs_lock_wait wait;
    int64_t next_try;
};

static bool is_found_open(void *argument)
{
    struct gate_query *query = argument;
    if (query->wait.state == FS_LOCK_GRANTED_LATE && fs_now() >= query->next_try) {
        struct fs_peer *peer = fs_issue_begin(query->window, query->rank);
        query->wait.state = FS_LOCK_WAITING;
        query->record.count = query->wait.token = ++last_token;
        LIST_INSERT_HEAD(&peer->lock_waits, &query->wait, link);
        fs_issue_record(peer, query->window, query->rank, query->record);
        fs_issue_send(peer);
        fs_driver_unlock();
        query->next_try = fs_now() + 200 * FS_MICROSECOND;
    }
    return query->wait.state == FS_LOCK_GRANTED;
}

/* A closed gate would hold up other threads' transfers, which the target may need before it opens.
 * So a rank with threads makes no window with gates. But ARMCI's threads may have been allowed
 * since, and the rank then asks until a gate is open. */
static void await_open_gate(struct fs_window *window, int rank, enum fs_gate gate, uint32_t number)
{
    fs_await(is_found_open,
             &(struct gate_query){window,
                                  rank,
                                  {FS_WIRE_GATE_QUERY, gate, .run = number},
                                  .wait.state = FS_LOCK_GRANTED_LATE},
             fs_waiting_for(gate == FS_GATE_POST ? FS_WAIT_POST : FS_WAIT_FENCE,
                            fs_member_peer(window, rank), window->number));
}

void fs_stream_follow_post(struct fs_window *window, int rank)
{
    if (fs_job.threaded)
        await_open_gate(window, rank, FS_GATE_POST, window->rank);
    struct fs_peer *peer = fs_issue_begin(window, rank);
    fs_issue_record(peer, window, rank,
                    (struct fs_wire_record){FS_WIRE_GATE, FS_GATE_POST, .run = window->rank});
    if (fs_engine_window(window)->is_promised)
        fs_completion_owe(peer, peer->issued);
    fs_driver_unlock();
}

void fs_stream_post(struct fs_engine_window *window, int rank)
{
    fs_driver_lock();
    fs_posts_add(&window->own_posts, rank);
    fs_driver_serve_held();
    fs_driver_unlock_and_leave();
}

void fs_stream_pass_fence(struct fs_engine_window *window)
{
    const size_t bytes = window->common.size / CHAR_BIT + 1;
    fs_driver_lock();
    if (!window->ungated)
        window->ungated = fs_realloc(NULL, 1, bytes);
    /* A rank with threads asks instead, and a gate in front of its query would hold that back. */
    memset(window->ungated, fs_job.threaded ? 0 : -1, bytes);
    window->control->fences++;
    fs_driver_serve_held();
    fs_driver_unlock_and_leave();
    for (int rank = 0; fs_job.threaded && rank < window->common.size; rank++)
        if (fs_member(&window->common, rank).path == FS_PATH_REMOTE)
            await_open_gate(&window->common, rank, FS_GATE_FENCE, window->control->fences);
}
