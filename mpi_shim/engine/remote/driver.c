/* Starts and stops the wire, and polls it together with both sides of every stream. */
#include "mpi_shim/engine/remote/driver.h"

#include "mpi_shim/engine/remote/credit.h"
#include "mpi_shim/engine/remote/exposure.h"
#include "mpi_shim/engine/remote/fetch.h"
#include "mpi_shim/engine/remote/gates.h"
#include "mpi_shim/engine/remote/idle_peers.h"
#include "mpi_shim/engine/remote/posts.h"
#include "mpi_shim/engine/remote/rdma/keys.h"
#include "mpi_shim/engine/remote/rdma/registry.h"
#include "mpi_shim/engine/remote/send.h"
#include "mpi_shim/engine/remote/serve.h"
#include "mpi_shim/engine/remote/serve_cache.h"
#include "mpi_shim/engine/wire/choice.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

struct fs_latch fs_driver_latch;
atomic_bool fs_driver_is_active;

static const struct fs_wire *wire;
static int progress_mode;
static int delivered; /* by the current poll */
static bool served;   /* the current poll has applied a batch */
static bool was_busy; /* the last poll may have made more work possible */

static _Noreturn void die_of_message(const struct fs_peer *peer)
{
    fs_die_if_a_check_failed();
    fs_die("a message from rank %d is malformed or names a window that is gone; check that all "
           "ranks run the same Farside and free windows together",
           peer->id);
}

static bool serve(struct fs_peer *peer, const struct fs_message *message)
{
    if (!fs_serve_is_ready(peer))
        return false;
    if (!fs_serve_batch(peer, message))
        die_of_message(peer);
    return served = true;
}

static bool deliver(enum fs_lane lane, int id, const struct fs_message *message)
{
    struct fs_peer *peer = fs_peer(id);
    if (lane == FS_REPLIES && !fs_fetch_take_reply(peer, message))
        die_of_message(peer);
    if (lane == FS_BATCHES && !fs_gates_hold(peer, message) && !serve(peer, message))
        return false;
    delivered++;
    return true;
}

void fs_driver_serve_held(void) { fs_gates_release(serve); }

static enum fs_activity poll(void)
{
    if (!fs_latch_try(&fs_driver_latch))
        return FS_IDLE;
    fs_lock_order_enter(FS_STREAM_LOCK);
    served = false;
    delivered = 0;
    const bool advanced = fs_wire->progress();
    fs_driver_serve_held();
    bool busy = served;
    busy |= fs_serve_deferred();
    busy |= fs_send_advance_all();
    fs_idle_peers_drop(delivered);
    was_busy = busy;
    fs_driver_unlock();
    if (busy)
        return FS_BUSY;
    return advanced ? FS_ADVANCED : FS_IDLE;
}

static bool has_timed_work(void)
{
    return !fs_send_is_idle() || fs_serve_has_deferred() || fs_gates_have_backlog() ||
           wire->has_backlog();
}

static enum fs_arming arm(void)
{
    if (!fs_latch_try(&fs_driver_latch))
        return FS_NOT_ARMED;
    fs_lock_order_enter(FS_STREAM_LOCK);
    const enum fs_arming arming = was_busy || !wire->arm() ? FS_NOT_ARMED
                                  : has_timed_work()       ? FS_TIMED
                                                           : FS_ARMED;
    fs_driver_unlock();
    return arming;
}

void fs_driver_unlock_and_leave(void)
{
    const bool timed = wire->arm && has_timed_work();
    fs_driver_unlock();
    fs_progress_hand_back();
    if (timed)
        fs_progress_remind();
}

void fs_driver_start(const struct fs_wire *chosen, int progress)
{
    progress_mode = progress;
    wire = chosen;
    fs_wire_sent = (struct fs_wire_totals){0};
    fs_peers_start(fs_job.size);
}

void fs_driver_expect_peers(void)
{
    if (!wire->expect_peers)
        return;
    fs_driver_lock();
    wire->expect_peers();
    fs_driver_unlock();
}

static void start_wire(void)
{
    fs_wire_start(wire, deliver);
    fs_credit_start(fs_job.size);
    fs_driver_is_active = true;
}

void fs_driver_activate(MPI_Comm comm)
{
    if (fs_wire_choice.joins_late)
        wire->join(comm, fs_driver_lock, fs_driver_unlock);
    fs_driver_lock();
    if (!fs_driver_is_active)
        start_wire();
    fs_driver_unlock();
    fs_progress_start(
        &(struct fs_poller){poll, wire->arm ? arm : NULL, wire->arm ? wire->descriptor() : -1},
        progress_mode);
}

static bool has_no_backlog(void *unused)
{
    (void)unused;
    fs_driver_lock();
    const bool none = !fs_driver_is_active || !wire->has_backlog();
    if (none)
        wire->expect_hangups();
    fs_driver_unlock();
    return none;
}

static void meet(void)
{
    struct fs_collective barrier = {.comm = fs_job.comm};
    PMPI_Ibarrier(barrier.comm, &barrier.request);
    fs_await_collective(&barrier, fs_waiting_for(FS_WAIT_FINALIZE, -1, -1));
}

void fs_driver_stop(void)
{
    meet();
    /* A send may still need a word from its receiver, so nobody hangs up before all have ended. */
    if (wire->expect_hangups) {
        fs_await(has_no_backlog, NULL, fs_waiting_for(FS_WAIT_LAST_SENDS, -1, -1));
        meet();
    }
    fs_progress_stop();
    /* A program need not free its windows. */
    fs_exposed_visit(fs_keys_drop_window);
    fs_exposed_visit(fs_registry_drop_window);
    fs_exposed_visit(fs_posts_drop_window);
    fs_driver_is_active = false;
    fs_wire_stop();
    fs_serve_stop();
    fs_gates_stop();
    fs_peers_stop();
}

bool fs_driver_has_thread(void) { return progress_mode != FS_PROGRESS_NONE; }
