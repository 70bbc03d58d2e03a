/* The operations of window.h for remote members, and the poll that drives all streams. */
#include "mpi_shim/engine/remote/stream.h"

#include "mpi_shim/engine/remote/batch.h"
#include "mpi_shim/engine/remote/completion.h"
#include "mpi_shim/engine/remote/fetch.h"
#include "mpi_shim/engine/remote/send.h"
#include "mpi_shim/engine/remote/serve.h"
#include "mpi_shim/engine/sync/latch.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/lock_order.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

/* Issuers wait while descriptions of unfinished transfers take more than this. */
enum { MOST_HELD = 8 << 20 };
/* By default, all peers together can have about this much on its way to one target. */
enum { ALL_CREDIT = 16 << 20, LEAST_CREDIT = 4 << 10, MOST_CREDITS = 4 };
/* A shorter put or accumulate gains more by sharing a message than by starting early. */
enum { WORTH_A_MESSAGE = 4 << 10 };

static struct fs_latch lock;
static atomic_bool active;
static int progress_mode;
static _Atomic fs_ticket last_ticket;
static uint32_t last_token;
static bool served; /* the current poll has applied a batch */

static void lock_streams(void)
{
    fs_lock_order_enter(FS_STREAM_LOCK);
    fs_latch_lock(&lock);
}

static void unlock_streams(void)
{
    fs_latch_unlock(&lock);
    fs_lock_order_leave(FS_STREAM_LOCK);
}

static bool deliver(enum fs_lane lane, int id, char *message, int64_t bytes)
{
    struct fs_peer *peer = fs_peer(id);
    if (lane == FS_BATCHES && !fs_serve_is_ready(peer))
        return false;
    if (!(lane == FS_BATCHES ? fs_serve_batch : fs_fetch_take_reply)(peer, message, bytes))
        fs_die("a message from rank %d is malformed or names a window that is gone; check that all "
               "ranks run the same Farside and free windows together",
               id);
    served |= lane == FS_BATCHES;
    return true;
}

static enum fs_activity poll(void)
{
    if (!fs_latch_try(&lock))
        return FS_IDLE;
    fs_lock_order_enter(FS_STREAM_LOCK);
    served = false;
    const bool advanced = fs_wire->progress();
    bool busy = served;
    busy |= fs_serve_deferred();
    busy |= fs_send_advance_all();
    unlock_streams();
    if (busy)
        return FS_BUSY;
    return advanced ? FS_ADVANCED : FS_IDLE;
}

void fs_stream_start(int progress)
{
    progress_mode = progress;
    fs_wire_sent = (struct fs_wire_totals){0};
    fs_peers_start(fs_job.size);
}

void fs_stream_activate(void)
{
    lock_streams();
    if (!active) {
        fs_wire_start(&fs_mpi_wire, deliver);
        const int64_t fair =
            fs_min(fs_max(ALL_CREDIT / fs_job.size, LEAST_CREDIT), MOST_CREDITS * fs_buffer_bytes);
        fs_batch_set_credit(fs_settings.credits == FS_AUTO ? fair
                                                           : fs_settings.credits * fs_buffer_bytes);
        active = true;
        if (progress_mode == FS_PROGRESS_NONE && fs_settings.progress != FS_PROGRESS_NONE &&
            fs_job.rank == 0)
            fs_say("warning: no progress thread, because MPI lacks MPI_THREAD_MULTIPLE; a transfer "
                   "hangs for as long as its target computes or waits in its own MPI calls. Link "
                   "Farside before MPI, or set FARSIDE_PROGRESS=none to accept this");
    }
    unlock_streams();
    fs_progress_start(poll, progress_mode);
}

static bool is_answered(void *argument)
{
    const struct fs_peer *peer = argument;
    lock_streams();
    const bool answered = peer->acknowledged.charge >= peer->asked.charge;
    unlock_streams();
    return answered;
}

void fs_stream_stop(void)
{
    /* Once every rank has had all its records acknowledged, and every reply that it asked for, no
     * message is on its way. */
    lock_streams();
    for (int id = 0; id < fs_job.size; id++) {
        struct fs_peer *peer = fs_peer_if_known(id);
        if (peer)
            fs_completion_owe(peer, peer->issued);
    }
    unlock_streams();
    fs_stream_flush(FS_ALL_PEERS);
    for (int id = 0; id < fs_job.size; id++)
        if (fs_peer_if_known(id))
            fs_await(is_answered, fs_peer_if_known(id),
                     (struct fs_awaited){"a last reply", id, -1});
    MPI_Request request;
    PMPI_Ibarrier(fs_job.comm, &request);
    fs_await_request(&request, MPI_STATUS_IGNORE,
                     (struct fs_awaited){"the other ranks to finalize", -1, -1});

    fs_progress_stop();
    if (atomic_exchange(&active, false))
        fs_wire_stop();
    fs_peers_stop();
}

bool fs_stream_expose(struct fs_engine_window *window)
{
    lock_streams();
    const bool exposed = fs_expose(window);
    unlock_streams();
    return exposed;
}

void fs_stream_set_members(struct fs_engine_window *window, struct fs_member *members)
{
    lock_streams();
    window->common.member = members;
    if (!members)
        fs_withdraw(window);
    unlock_streams();
}

static bool can_hold_more(void) { return fs_send_held() + fs_fetch_held() < MOST_HELD; }

static bool has_drained(void *unused)
{
    (void)unused;
    lock_streams();
    const bool drained = can_hold_more();
    unlock_streams();
    return drained;
}

/* Takes the lock. Whatever is issued before it is released is consecutive in the stream. */
static struct fs_peer *begin_issue(const struct fs_window *window, int rank)
{
    const int id = window->member[rank].peer;
    lock_streams();
    if (!can_hold_more()) {
        unlock_streams();
        fs_await(has_drained, NULL, (struct fs_awaited){"credit to send", id, window->number});
        lock_streams();
    }
    struct fs_peer *peer = fs_peer(id);
    peer->window = window->number;
    return peer;
}

static void end_issue(struct fs_peer *peer, bool send_now)
{
    if (send_now) {
        peer->to_send = peer->issued;
        fs_send_advance(peer);
    }
    unlock_streams();
}

/* Only the lock's holder writes it, so this needs no atomic addition. */
static fs_ticket next_ticket(void)
{
    const fs_ticket ticket = atomic_load_explicit(&last_ticket, memory_order_relaxed) + 1;
    atomic_store_explicit(&last_ticket, ticket, memory_order_relaxed);
    return ticket;
}

fs_ticket fs_stream_last_ticket(void) { return last_ticket; }

static fs_ticket issue_transfer(struct fs_peer *peer, const struct fs_window *window,
                                const struct fs_transfer *transfer, int flags)
{
    const fs_ticket ticket = next_ticket();
    fs_completion_owe(peer, ticket);
    peer->action = transfer->action;
    return fs_send_transfer(peer, window, transfer, ticket, flags) ? FS_DONE : ticket;
}

static fs_ticket issue_record(struct fs_peer *peer, const struct fs_window *window, int rank,
                              struct fs_wire_record record)
{
    const fs_ticket ticket = next_ticket();
    record.key = window->member[rank].key;
    return fs_send_record(peer, &record, ticket) ? FS_DONE : ticket;
}

/* The first transfer of a burst is sent at once. Those that follow while it is in flight share a
 * batch. */
static bool starts_alone(const struct fs_peer *peer, const struct fs_transfer *transfer)
{
    if (fs_has_result(transfer->action))
        return fs_fetch_oldest(peer) == FS_LATEST;
    return transfer->target->size >= WORTH_A_MESSAGE && peer->acknowledged.ticket >= peer->to_ask;
}

fs_ticket fs_stream_transfer(struct fs_window *window, const struct fs_transfer *transfer)
{
    struct fs_peer *peer = begin_issue(window, transfer->rank);
    const bool alone = transfer->urgency == FS_SOON && starts_alone(peer, transfer);
    const fs_ticket ticket = issue_transfer(peer, window, transfer, 0);
    /* Asked for now, the acknowledgement travels while the caller computes. */
    if (alone && !fs_has_result(transfer->action))
        peer->to_ask = peer->issued;
    end_issue(peer, alone || transfer->urgency == FS_NOW);
    return ticket;
}

static bool is_reached(void *goal)
{
    lock_streams();
    const bool reached = !fs_completion_pursue(goal);
    unlock_streams();
    return reached;
}

/* Also sends what the goal depends on. Returns false if there is nothing to wait for. */
static bool set_goal(struct fs_goal *goal, int peer, fs_ticket ticket, bool remote)
{
    if (!active || ticket == FS_DONE ||
        (peer == FS_ALL_PEERS ? fs_completion_is_clean() : !fs_peer_if_known(peer)))
        return false;
    lock_streams();
    *goal = (struct fs_goal){.peer = peer == FS_ALL_PEERS ? NULL : fs_peer(peer),
                             .ticket = fs_min(ticket, last_ticket),
                             .remote = remote};
    const bool pending = fs_completion_pursue(goal);
    unlock_streams();
    return pending;
}

bool fs_stream_test(int peer, fs_ticket ticket)
{
    struct fs_goal goal;
    if (!set_goal(&goal, peer, ticket, false))
        return true;
    fs_progress_poll();
    return is_reached(&goal);
}

void fs_stream_wait(int peer, fs_ticket ticket)
{
    struct fs_goal goal;
    if (set_goal(&goal, peer, ticket, false))
        fs_await(is_reached, &goal, goal.awaited);
}

void fs_stream_flush(int peer)
{
    struct fs_goal goal;
    if (set_goal(&goal, peer, FS_LATEST, true))
        fs_await(is_reached, &goal, goal.awaited);
    atomic_thread_fence(memory_order_seq_cst);
}

static bool is_granted(void *wait)
{
    return ((struct fs_lock_wait *)wait)->state != FS_LOCK_WAITING;
}

/* The transfer and the unlock go with the request, in the hope that the lock is free. If it is
 * not, the target drops them rather than hold them, and they are sent again after the grant. */
void fs_stream_lock(struct fs_window *window, int rank, enum fs_lock_mode mode,
                    const struct fs_transfer *first, bool release)
{
    struct fs_peer *peer = begin_issue(window, rank);
    struct fs_lock_wait wait = {.token = ++last_token};
    LIST_INSERT_HEAD(&peer->lock_waits, &wait, link);
    issue_record(peer, window, rank,
                 (struct fs_wire_record){FS_WIRE_LOCK, mode, .run = wait.token});
    if (first)
        issue_transfer(peer, window, first, FS_WIRE_GUARDED);
    if (release)
        issue_record(peer, window, rank,
                     (struct fs_wire_record){FS_WIRE_UNLOCK, mode, .flags = FS_WIRE_GUARDED});
    fs_completion_owe(peer, peer->issued);
    peer->to_ask = peer->issued;
    end_issue(peer, true);

    fs_await(is_granted, &wait, (struct fs_awaited){"a window lock", peer->id, window->number});
    if (wait.state == FS_LOCK_GRANTED_LATE && first)
        fs_stream_transfer(window, first);
    if (wait.state == FS_LOCK_GRANTED_LATE && release)
        fs_stream_unlock(window, rank, mode);
}

/* If the epoch's transfers are acknowledged already, the unlock has nothing left to confirm and no
 * flush waits for it. That needs a target with a thread, which takes it in whatever it is doing. */
void fs_stream_unlock(struct fs_window *window, int rank, enum fs_lock_mode mode)
{
    struct fs_peer *peer = begin_issue(window, rank);
    const bool confirmed =
        peer->acknowledged.ticket >= peer->to_flush && progress_mode != FS_PROGRESS_NONE;
    issue_record(peer, window, rank, (struct fs_wire_record){.kind = FS_WIRE_UNLOCK, .op = mode});
    if (!confirmed)
        fs_completion_owe(peer, peer->issued);
    end_issue(peer, confirmed);
}

/* The target acts on a signal when it arrives, so the origin needs no acknowledgement of it. */
void fs_stream_signal(struct fs_window *window, int rank, int counter)
{
    struct fs_peer *peer = begin_issue(window, rank);
    const fs_ticket ticket =
        issue_record(peer, window, rank, (struct fs_wire_record){FS_WIRE_SIGNAL, .run = counter});
    end_issue(peer, true);
    fs_stream_wait(peer->id, ticket);
}
