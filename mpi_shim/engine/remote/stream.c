/* The operations of window.h for remote members. */
#include "mpi_shim/engine/remote/stream.h"

#include "mpi_shim/engine/memory/regions.h"
#include "mpi_shim/engine/remote/completion.h"
#include "mpi_shim/engine/remote/driver.h"
#include "mpi_shim/engine/remote/fetch.h"
#include "mpi_shim/engine/remote/issue.h"
#include "mpi_shim/engine/remote/posts.h"
#include "mpi_shim/engine/remote/rdma/keys.h"
#include "mpi_shim/engine/remote/rdma/registry.h"
#include "mpi_shim/engine/remote/send.h"
#include "mpi_shim/runtime/forked_child.h"
#include "mpi_shim/runtime/job.h"

static bool is_answered(void *id)
{
    fs_driver_lock();
    const struct fs_peer *peer = fs_peer_if_known(*(int *)id);
    const bool answered = !peer || peer->acknowledged.charge >= peer->asked.charge;
    fs_driver_unlock();
    return answered;
}

void fs_stream_stop(void)
{
    /* Once every rank has had all its records acknowledged, and every reply that it asked for, no
     * message is on its way. */
    fs_driver_lock();
    for (int left = fs_peers_count(); left > 0; left--) {
        struct fs_peer *peer = fs_peers_rotate();
        fs_completion_owe(peer, peer->issued);
    }
    fs_driver_unlock();
    fs_stream_flush(FS_ALL_PEERS);
    for (int id = 0; id < fs_job.size; id++)
        if (fs_peer_if_known(id))
            fs_await(is_answered, &id, fs_waiting_for(FS_WAIT_LAST_REPLY, id, -1));
    fs_driver_stop();
}

void fs_stream_expose(struct fs_engine_window *window, const uint32_t *wanted)
{
    fs_driver_lock();
    if (wanted)
        fs_expose_as(window, *wanted);
    else
        fs_expose(window);
    fs_driver_unlock();
}

void fs_stream_publish_members(struct fs_engine_window *window)
{
    fs_driver_lock();
    window->has_members = true;
    fs_driver_unlock();
}

void fs_stream_withdraw(struct fs_engine_window *window)
{
    fs_driver_lock();
    fs_withdraw(window);
    fs_keys_drop_window(window);
    fs_registry_drop_window(window);
    fs_posts_drop_window(window);
    fs_driver_unlock();
}

fs_ticket fs_stream_last_ticket(void) { return fs_last_ticket; }

/* The first transfer of a burst is sent at once. Those that follow while it is in flight share a
 * batch. */
static bool starts_alone(const struct fs_peer *peer, const struct fs_transfer *transfer)
{
    if (fs_has_result(transfer->action))
        return fs_fetch_oldest(peer) == FS_LATEST;
    return transfer->target->size >= FS_WORTH_A_MESSAGE &&
           peer->acknowledged.ticket >= peer->to_ask;
}

static void end_transfer(struct fs_peer *peer, const struct fs_transfer *transfer, bool alone)
{
    /* Asked for now, the acknowledgement travels while the caller computes. */
    if (alone && !fs_has_result(transfer->action))
        peer->to_ask = peer->issued;
    /* Results are of no use until they are awaited, and the wait sends what has not gone. */
    if (fs_has_result(transfer->action) && transfer->urgency != FS_SOON) {
        fs_driver_unlock();
        fs_progress_hand_back();
    } else {
        fs_issue_end(peer, alone || transfer->urgency == FS_NOW);
    }
}

fs_ticket fs_stream_transfer(struct fs_window *window, const struct fs_transfer *transfer,
                             unsigned ways)
{
    struct fs_peer *peer = fs_issue_begin(window, transfer->rank);
    const bool alone = transfer->urgency == FS_SOON && starts_alone(peer, transfer);
    const fs_ticket ticket = fs_issue_transfer(peer, window, transfer, ways, 0);
    end_transfer(peer, transfer, alone);
    return ticket;
}

fs_ticket fs_stream_guess(struct fs_window *window, const struct fs_transfer *get,
                          struct fs_arrival *arrival)
{
    struct fs_peer *peer = fs_issue_begin(window, get->rank);
    const bool alone = get->urgency == FS_SOON && starts_alone(peer, get);
    const fs_ticket ticket = fs_issue_owed(peer, get->action);
    fs_send_guess(peer, window, get, ticket, arrival);
    end_transfer(peer, get, alone);
    return ticket;
}

void fs_stream_check(struct fs_window *window, int rank, const struct fs_strip *piece,
                     struct fs_hash hash, bool send_now)
{
    struct fs_peer *peer = fs_issue_begin(window, rank);
    const struct fs_wire_record record = {
        FS_WIRE_CHECK, .window_id = fs_member_window_id(window, rank),
        .offset = (intptr_t)piece->rows.at, .run = (uint32_t)piece->run,
        .count = (uint32_t)piece->count};
    fs_send_check(peer, record, (struct fs_wire_check){piece->rows.stride, hash},
                  fs_issue_owed(peer, FS_GET));
    fs_issue_end(peer, send_now);
}

static bool is_reached(void *goal)
{
    fs_driver_lock();
    const bool reached = !fs_completion_pursue(goal);
    fs_driver_unlock();
    return reached;
}

static void explain_goal(void *goal, struct fs_explanation *explanation)
{
    fs_issue_explain(&((struct fs_goal *)goal)->awaited.peer, explanation);
}

/* Also sends what the goal depends on. Returns false if there is nothing to wait for. */
static bool set_goal(struct fs_goal *goal, int peer, fs_ticket ticket, bool remote)
{
    if (!fs_driver_is_active || ticket == FS_DONE ||
        (peer == FS_ALL_PEERS ? fs_completion_is_clean() : !fs_peer_if_known(peer)))
        return false;
    fs_driver_lock();
    *goal =
        (struct fs_goal){.peer = peer, .ticket = fs_min(ticket, fs_last_ticket), .remote = remote};
    const bool pending = fs_completion_pursue(goal);
    fs_driver_unlock();
    if (!pending)
        fs_progress_hand_back();
    return pending;
}

/* Some programs ask for local completion after every call, for each of their windows. */
static bool has_pending_transfers(void)
{
    if (fs_pending_bytes > 0)
        return true;
    fs_progress_hand_back();
    return false;
}

bool fs_stream_test(int peer, fs_ticket ticket)
{
    struct fs_goal goal;
    if (!has_pending_transfers() || !set_goal(&goal, peer, ticket, false))
        return true;
    fs_progress_poll();
    const bool reached = is_reached(&goal);
    fs_progress_hand_back();
    return reached;
}

void fs_stream_wait(int peer, fs_ticket ticket)
{
    struct fs_goal goal;
    if (has_pending_transfers() && set_goal(&goal, peer, ticket, false))
        fs_await_explained(is_reached, explain_goal, &goal, goal.awaited);
}

void fs_stream_flush(int peer)
{
    struct fs_goal goal;
    if (set_goal(&goal, peer, FS_LATEST, true))
        fs_await_explained(is_reached, explain_goal, &goal, goal.awaited);
    atomic_thread_fence(memory_order_seq_cst);
}

int *fs_stream_unflushed(int *count)
{
    fs_driver_lock();
    int *peers = fs_completion_list(count);
    fs_driver_unlock();
    return peers;
}

/* Once a holder has acknowledged the revocation, it starts nothing more with that key. */
bool fs_stream_detach(struct fs_window *window, const void *base)
{
    if (!fs_regions_detach(window, base))
        return false;
    if (!fs_driver_is_active || !fs_rdma || fs_is_forked_child())
        return true;
    fs_driver_lock();
    struct fs_registration *withdrawn =
        fs_registry_withdraw(fs_engine_window(window), (intptr_t)base);
    for (int i = 0; withdrawn && i < withdrawn->holder_count; i++) {
        const struct fs_holder holder = withdrawn->holders[i];
        struct fs_peer *peer = fs_peer(holder.peer);
        const struct fs_wire_record record = {FS_WIRE_REVOKE, .window_id = holder.window_id,
                                              .offset = withdrawn->start};
        fs_send_record(peer, &record, fs_issue_ticket());
        fs_completion_owe(peer, peer->issued);
        peer->to_ask = peer->issued;
        fs_send_advance(peer);
    }
    fs_driver_unlock();
    if (!withdrawn)
        return true;
    for (int i = 0; i < withdrawn->holder_count; i++)
        fs_stream_flush(withdrawn->holders[i].peer);
    fs_driver_lock();
    fs_registry_free(withdrawn);
    fs_driver_unlock();
    return true;
}
