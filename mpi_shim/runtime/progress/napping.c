/* Times the thread's polls by how recently there was work, and whether a caller is polling. */
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/progress/poller.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The thread spins this long after it was last busy, then naps for an eighth of the time that it
 * has been idle. The longest nap sets both the worst latency and the cost to a computing rank. */
static const int64_t THREAD_SPIN = 50 * FS_MICROSECOND, LONGEST_NAP = FS_MILLISECOND;
/* It stands by while a caller waits, or has polled this recently and will soon be back to poll.
 * Serving in its stead would take the core from the rank's own work. */
static const int64_t CALLER_GAP = 300 * FS_MICROSECOND;
/* Even looking in takes the core, so those naps grow to an eighth of the time that the caller has
 * been present. A caller that leaves a long wait may be off to compute, and cuts the nap short. */
static const int64_t SHORTEST_STANDBY = 500 * FS_MICROSECOND, LONGEST_STANDBY = 4 * FS_MILLISECOND;
static const int64_t LONG_WAIT = 8 * FS_MILLISECOND;
/* A caller that only passes by polls this often, at about a microsecond each time. */
static const int64_t VISIT_GAP = 12 * FS_MICROSECOND;

static enum fs_activity (*poll)(void);
static atomic_int waiters;
static atomic_uint alarms;
static atomic_bool alarmed;
static _Atomic int64_t last_busy, last_visit, present_since;

static int start(const struct fs_poller *poller)
{
    poll = poller->poll;
    return 0;
}

static void do_nothing(void) {}

static void wake(void)
{
    present_since = fs_now();
    alarmed = true;
    alarms++;
    syscall(SYS_futex, &alarms, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void nap(int64_t duration)
{
    const unsigned heard = alarms;
    if (!atomic_exchange(&alarmed, false) && duration > 0)
        syscall(SYS_futex, &alarms, FUTEX_WAIT_PRIVATE, heard,
                &(struct timespec){.tv_nsec = duration}, NULL, 0);
}

static bool poll_finds_work(void)
{
    const bool busy = poll() == FS_BUSY;
    if (busy)
        atomic_store_explicit(&last_busy, fs_now(), memory_order_relaxed);
    return busy;
}

static void step_napping(void)
{
    const int64_t now = fs_now();
    if (waiters > 0 || now - last_visit < CALLER_GAP) {
        nap(fs_clamp((now - present_since) / 8, SHORTEST_STANDBY, LONGEST_STANDBY));
        return;
    }
    /* Open MPI reports an arrival only in the call after the one that took it in. */
    if (!poll_finds_work())
        poll_finds_work();
    const int64_t idle = fs_now() - (last_busy > last_visit ? last_busy : last_visit);
    if (idle >= THREAD_SPIN)
        nap(fs_clamp(idle / 8, 0, LONGEST_NAP));
}

static void step_spinning(void)
{
    if (waiters > 0)
        nap(THREAD_SPIN);
    else
        poll();
}

static void note_arrival(int64_t now)
{
    if (now - last_visit >= CALLER_GAP)
        atomic_store_explicit(&present_since, now, memory_order_relaxed);
}

static void enter(void)
{
    waiters++;
    note_arrival(fs_now());
}

static void leave(int64_t waited)
{
    atomic_store_explicit(&last_visit, fs_now(), memory_order_relaxed);
    waiters--;
    if (waited > LONG_WAIT)
        wake();
}

static void visit(void) { poll_finds_work(); }

static void visit_if_due(void)
{
    const int64_t now = fs_now();
    if (now - last_visit < VISIT_GAP)
        return;
    note_arrival(now);
    poll_finds_work();
    atomic_store_explicit(&last_visit, fs_now(), memory_order_relaxed);
}

#define POLICY(stepper)                                                                      \
    {                                                                                        \
        .start = start, .stop = do_nothing, .step = (stepper), .wake = wake, .enter = enter, \
        .rest = fs_sleep, .leave = leave, .visit = visit, .visit_if_due = visit_if_due,      \
        .remind = do_nothing, .step_aside = do_nothing                                       \
    }

const struct fs_thread_policy fs_napping = POLICY(step_napping),
                              fs_spinning = POLICY(step_spinning);
