#include "mpi_shim/engine/stream.h"

#include "mpi_shim/engine/batch.h"
#include "mpi_shim/engine/completion.h"
#include "mpi_shim/engine/fetch.h"
#include "mpi_shim/engine/latch.h"
#include "mpi_shim/engine/send.h"
#include "mpi_shim/engine/serve.h"
#include "mpi_shim/runtime/job.h"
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

static void check_message(bool well_formed, const struct fs_buffer *message)
{
    if (!well_formed)
        fs_die("a message from rank %d is malformed or names a window that is gone; check that all "
               "ranks run the same Farside and free windows together",
               message->peer);
}

static enum fs_activity poll(void)
{
    if (!fs_latch_try(&lock))
        return FS_IDLE;
    const bool advanced = fs_channel_test();
    for (struct fs_buffer *reply; (reply = fs_channel_arrival(FS_REPLIES));) {
        check_message(fs_fetch_take_reply(fs_peer(reply->peer), reply->data, reply->used), reply);
        fs_channel_consume(FS_REPLIES);
    }
    bool busy = fs_serve_deferred();
    for (struct fs_buffer *batch;
         (batch = fs_channel_arrival(FS_BATCHES)) && fs_serve_is_ready(fs_peer(batch->peer));) {
        check_message(fs_serve_batch(fs_peer(batch->peer), batch->data, batch->used), batch);
        fs_channel_consume(FS_BATCHES);
        busy = true;
    }
    busy |= fs_send_advance_all();
    fs_latch_unlock(&lock);
    if (busy)
        return FS_BUSY;
    return advanced ? FS_ADVANCED : FS_IDLE;
}

void fs_stream_start(int progress)
{
    progress_mode = progress;
    fs_peers_start(fs_job.size);
}

void fs_stream_activate(void)
{
    fs_latch_lock(&lock);
    if (!active) {
        fs_channel_start();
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
    fs_latch_unlock(&lock);
    fs_progress_start(poll, progress_mode);
}

static bool is_answered(void *argument)
{
    const struct fs_peer *peer = argument;
    fs_latch_lock(&lock);
    const bool answered = peer->acknowledged.charge >= peer->asked.charge;
    fs_latch_unlock(&lock);
    return answered;
}

void fs_stream_stop(void)
{
    /* Once every signal and every question is answered on every rank, no message is on its way. */
    fs_latch_lock(&lock);
    for (int id = 0; id < fs_job.size; id++) {
        struct fs_peer *peer = fs_peer_if_known(id);
        if (peer)
            fs_completion_owe(peer, peer->issued);
    }
    fs_latch_unlock(&lock);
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
        fs_channel_stop();
    fs_peers_stop();
}

bool fs_stream_expose(struct fs_engine_window *window)
{
    fs_latch_lock(&lock);
    const bool exposed = fs_expose(window);
    fs_latch_unlock(&lock);
    return exposed;
}

void fs_stream_set_members(struct fs_engine_window *window, struct fs_member *members)
{
    fs_latch_lock(&lock);
    window->common.member = members;
    if (!members)
        fs_withdraw(window);
    fs_latch_unlock(&lock);
}

static bool can_hold_more(void) { return fs_send_held() + fs_fetch_held() < MOST_HELD; }

static bool has_drained(void *unused)
{
    (void)unused;
    fs_latch_lock(&lock);
    const bool drained = can_hold_more();
    fs_latch_unlock(&lock);
    return drained;
}

/* Takes the lock. Whatever is issued before it is released is consecutive in the stream. */
static struct fs_peer *begin_issue(const struct fs_window *window, int rank)
{
    const int id = window->member[rank].peer;
    fs_latch_lock(&lock);
    if (!can_hold_more()) {
        fs_latch_unlock(&lock);
        fs_await(has_drained, NULL, (struct fs_awaited){"credit to send", id, window->number});
        fs_latch_lock(&lock);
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
    fs_latch_unlock(&lock);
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

/* The first of a burst starts at once, and the rest gather behind it. */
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
    fs_latch_lock(&lock);
    const bool reached = !fs_completion_hurry(goal);
    fs_latch_unlock(&lock);
    return reached;
}

/* Returns false if there is nothing to wait for. */
static bool hurry(struct fs_goal *goal, int peer, fs_ticket ticket, bool remote)
{
    if (!active || ticket == FS_DONE ||
        (peer == FS_ALL_PEERS ? fs_completion_is_clean() : !fs_peer_if_known(peer)))
        return false;
    fs_latch_lock(&lock);
    *goal = (struct fs_goal){.peer = peer == FS_ALL_PEERS ? NULL : fs_peer(peer),
                             .ticket = fs_min(ticket, last_ticket),
                             .remote = remote};
    const bool pending = fs_completion_hurry(goal);
    fs_latch_unlock(&lock);
    return pending;
}

bool fs_stream_test(int peer, fs_ticket ticket)
{
    struct fs_goal goal;
    if (!hurry(&goal, peer, ticket, false))
        return true;
    fs_progress_poll();
    return is_reached(&goal);
}

void fs_stream_wait(int peer, fs_ticket ticket)
{
    struct fs_goal goal;
    if (hurry(&goal, peer, ticket, false))
        fs_await(is_reached, &goal, goal.awaited);
}

void fs_stream_flush(int peer)
{
    struct fs_goal goal;
    if (hurry(&goal, peer, FS_LATEST, true))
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

/* A signal is its own news, so no flush waits a round trip for it. */
void fs_stream_signal(struct fs_window *window, int rank, int counter)
{
    struct fs_peer *peer = begin_issue(window, rank);
    const fs_ticket ticket =
        issue_record(peer, window, rank, (struct fs_wire_record){FS_WIRE_SIGNAL, .run = counter});
    end_issue(peer, true);
    fs_stream_wait(peer->id, ticket);
}
