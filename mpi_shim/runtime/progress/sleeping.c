/* The thread sleeps in an epoll set of two: the poller's descriptor, and a timer for work that no
 * arrival announces. While a caller polls, the descriptor is masked, so that the replies which the
 * caller takes do not wake the thread. It stays masked between calls that follow one another
 * closely. The caller then keeps pushing the timer back, and the thread takes over if that runs
 * out. */
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/progress/poller.h"
#include "mpi_shim/runtime/progress/presence.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* Timed work is polled after an eighth of the time since the thread was last busy, within these
 * bounds. A caller's own gets the longest, since the caller mostly comes back to finish it. */
static const int64_t SHORTEST_DELAY = 20 * FS_MICROSECOND, LONGEST_DELAY = FS_MILLISECOND;
/* Waking costs both ends about as much as a round trip. So once several requests in a row have come
 * this soon after the last, the thread waits that long for the next before it sleeps. */
static const int64_t LINGER = 50 * FS_MICROSECOND;
enum { STREAK_TO_LINGER = 4 };
/* Arming fails once for each kind of event that it clears away. */
enum { ARMING_TRIES = 4 };
/* A caller that only passes by polls this often, and only while there has been traffic lately. */
static const int64_t VISIT_GAP = 4 * FS_MICROSECOND, LATELY = FS_MILLISECOND;

static struct fs_poller poller;
static int events = -1, timer = -1;
static atomic_bool timer_is_set;
/* Held to change the next five. */
static pthread_mutex_t masking = PTHREAD_MUTEX_INITIALIZER;
static atomic_int waiters;
static atomic_bool is_masked;
static fs_presence presence;
static _Atomic int64_t last_left; /* when there was last a caller */
static int64_t masked_until;      /* when the timer that a caller has set runs out, or 0 */
static _Atomic int64_t last_traffic;
/* The thread's own. */
static int64_t last_busy;
static int streak;

static int watch(int change, int descriptor, uint32_t kinds)
{
    return epoll_ctl(events, change, descriptor, &(struct epoll_event){kinds, {.fd = descriptor}});
}

static void stop(void)
{
    close(events);
    close(timer);
    events = timer = -1;
}

static int start(const struct fs_poller *given)
{
    poller = *given;
    timer_is_set = is_masked = false;
    presence = masked_until = 0;
    /* Edge-triggered, the timer need not be read. */
    if ((events = epoll_create1(EPOLL_CLOEXEC)) >= 0 &&
        (timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) >= 0 &&
        watch(EPOLL_CTL_ADD, timer, EPOLLIN | EPOLLET) == 0 &&
        watch(EPOLL_CTL_ADD, poller.descriptor, EPOLLIN) == 0)
        return 0;
    const int error = errno;
    stop();
    return error;
}

static void set_timer(int64_t delay)
{
    timer_is_set = true;
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = delay}, NULL);
}

static void wake(void) { set_timer(1); }

/* Setting a timer costs more than a small transfer, so one that is running is left to run. */
static void remind(void)
{
    if (!timer_is_set && waiters == 0)
        set_timer(LONGEST_DELAY);
}

static enum fs_arming arm(void)
{
    enum fs_arming arming = poller.arm();
    for (int tries = 1; arming == FS_NOT_ARMED && tries < ARMING_TRIES; tries++) {
        poller.poll();
        arming = poller.arm();
    }
    return arming;
}

/* For a caller that has polled, and goes away. */
static void hand_over(void)
{
    const enum fs_arming arming = arm();
    if (arming == FS_NOT_ARMED)
        set_timer(SHORTEST_DELAY);
    else if (arming == FS_TIMED)
        remind();
}

static void poll_until_idle(void)
{
    while (waiters == 0) {
        const enum fs_activity activity = poller.poll();
        if (activity == FS_BUSY) {
            const int64_t now = fs_now();
            streak = now - last_busy < 2 * LINGER ? streak + (streak < STREAK_TO_LINGER) : 0;
            last_traffic = last_busy = now;
        } else if (activity == FS_IDLE &&
                   (streak < STREAK_TO_LINGER || fs_now() - last_busy > LINGER)) {
            return;
        }
    }
}

static void set_mask(bool masked)
{
    if (masked != is_masked)
        watch(EPOLL_CTL_MOD, poller.descriptor, masked ? 0 : EPOLLIN);
    is_masked = masked;
}

static void on_timer(void)
{
    pthread_mutex_lock(&masking);
    timer_is_set = false;
    masked_until = 0;
    set_mask(waiters > 0);
    pthread_mutex_unlock(&masking);
}

static void step(void)
{
    poll_until_idle();
    const enum fs_arming arming = waiters == 0 ? arm() : FS_ARMED;
    if (arming != FS_ARMED) {
        const int64_t delay = fs_clamp((fs_now() - last_busy) / 8, SHORTEST_DELAY, LONGEST_DELAY);
        /* The thread may have preempted the holder of the poller's lock. Yielding would lose it
         * the core for a whole time slice, whereas it takes the core back on waking. */
        if (arming == FS_NOT_ARMED) {
            fs_sleep(SHORTEST_DELAY);
            return;
        }
        set_timer(delay);
    }
    struct epoll_event ready[2];
    for (int i = epoll_wait(events, ready, 2, -1) - 1; i >= 0; i--)
        if (ready[i].data.fd == timer)
            on_timer();
}

static void enter(void)
{
    pthread_mutex_lock(&masking);
    if (waiters++ == 0) {
        presence = fs_presence_after(presence, fs_now() - last_left);
        set_mask(true);
    }
    pthread_mutex_unlock(&masking);
}

static void rest(int64_t duration)
{
    struct pollfd arrival = {poller.descriptor, POLLIN, 0};
    ppoll(&arrival, arm() != FS_NOT_ARMED, &(struct timespec){.tv_nsec = duration}, NULL);
}

/* These two are called under the lock, once no caller polls. */
static void unmask(void)
{
    if (is_masked)
        hand_over();
    set_mask(false);
}

static void go_away(int64_t now, bool had_traffic, bool may_stay_masked)
{
    last_left = now;
    if (had_traffic)
        last_traffic = now;
    if (may_stay_masked && fs_is_present(presence) && now - last_traffic < LATELY) {
        set_mask(true);
        if (masked_until - now < FS_LONGEST_ABSENCE / 2) {
            masked_until = now + FS_LONGEST_ABSENCE;
            set_timer(FS_LONGEST_ABSENCE);
        }
    } else {
        unmask();
    }
}

/* Between long waits the timer would have to be set each time, which costs more than unmasking. */
static void leave(int64_t waited)
{
    pthread_mutex_lock(&masking);
    if (--waiters == 0)
        go_away(fs_now(), true, waited < FS_LONGEST_ABSENCE / 2);
    pthread_mutex_unlock(&masking);
}

static void step_aside(void)
{
    if (!is_masked)
        return;
    pthread_mutex_lock(&masking);
    if (waiters == 0)
        unmask();
    pthread_mutex_unlock(&masking);
}

static void pass_by(int64_t now, bool polls)
{
    const bool found = polls && poller.poll() != FS_IDLE;
    pthread_mutex_lock(&masking);
    if (waiters == 0) {
        presence = fs_presence_after(presence, now - last_left);
        if (found && !is_masked)
            hand_over();
        go_away(found ? fs_now() : now, found, true);
    }
    pthread_mutex_unlock(&masking);
}

static void visit(void) { pass_by(fs_now(), true); }

/* While the descriptor is not masked, the thread answers at once, and a poll has nothing to add. */
static void visit_if_due(void)
{
    const int64_t now = fs_now();
    if (now - last_left >= VISIT_GAP && (is_masked || now - last_traffic < LATELY))
        pass_by(now, is_masked);
}

const struct fs_thread_policy fs_sleeping = {.start = start,
                                             .stop = stop,
                                             .step = step,
                                             .wake = wake,
                                             .enter = enter,
                                             .rest = rest,
                                             .leave = leave,
                                             .step_aside = step_aside,
                                             .visit = visit,
                                             .visit_if_due = visit_if_due,
                                             .remind = remind};
