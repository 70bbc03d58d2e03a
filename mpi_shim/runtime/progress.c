/* The loop in which callers wait, and the thread that polls when none does. */
#include "mpi_shim/runtime/progress.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/file_progress.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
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
/* A caller yields once it has waited this long, and naps after this long if ranks share cores. */
static const int64_t CALLER_SPIN = 100 * FS_MICROSECOND, CALLER_YIELD = 2 * FS_MILLISECOND;
static const int64_t CALLER_NAP = 200 * FS_MICROSECOND;

static enum fs_activity (*_Atomic poller)(void);
static const struct fs_listener *_Atomic listener;
static bool (*_Atomic idle_work)(void);
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static pthread_t thread;
static bool spinning;
static atomic_bool running, forbidden;
static atomic_int waiters;
static atomic_uint alarms;
static _Atomic int64_t last_busy, last_visit, present_since;

static int64_t clamp(int64_t time, int64_t least, int64_t most)
{
    return time < least ? least : time > most ? most : time;
}

static void note_arrival(int64_t now)
{
    if (now - last_visit >= CALLER_GAP)
        atomic_store_explicit(&present_since, now, memory_order_relaxed);
}

static void wake_thread(void)
{
    present_since = fs_now();
    alarms++;
    syscall(SYS_futex, &alarms, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static enum fs_activity poll_once(void)
{
    enum fs_activity (*poll)(void) = poller;
    const enum fs_activity activity = poll ? poll() : FS_IDLE;
    if (activity == FS_BUSY)
        atomic_store_explicit(&last_busy, fs_now(), memory_order_relaxed);
    return activity;
}

/* What is awaited may depend on a message of the program's own, which moves only inside MPI. A
 * poller calls MPI anyway. */
static void advance_library(void)
{
    int found;
    if (!poller)
        PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, fs_job.comm, &found, MPI_STATUS_IGNORE);
}

void fs_progress_add_listener(const struct fs_listener *added) { listener = added; }

void fs_progress_set_idle_work(bool (*run)(void)) { idle_work = run; }

bool fs_progress_is_needed(void) { return poller || listener; }

void fs_progress_poll(void)
{
    if (listener)
        listener->serve();
    poll_once();
    advance_library();
}

void fs_progress_poll_if_due(void)
{
    if (!poller)
        return;
    const int64_t now = fs_now();
    if (now - last_visit < VISIT_GAP)
        return;
    note_arrival(now);
    poll_once();
    atomic_store_explicit(&last_visit, fs_now(), memory_order_relaxed);
}

/* Polls unless a caller does. Returns how long to nap. */
static int64_t poll_or_stand_by(void)
{
    const int64_t now = fs_now();
    if (spinning && waiters > 0)
        return THREAD_SPIN;
    if (!spinning && (waiters > 0 || now - last_visit < CALLER_GAP))
        return clamp((now - present_since) / 8, SHORTEST_STANDBY, LONGEST_STANDBY);
    /* Open MPI reports an arrival only in the call after the one that took it in. */
    if (poll_once() != FS_BUSY)
        poll_once();
    const int64_t idle = fs_now() - last_busy;
    return spinning || idle < THREAD_SPIN ? 0 : clamp(idle / 8, 0, LONGEST_NAP);
}

static void *serve(void *unused)
{
    fs_skip_file_progress();
    prctl(PR_SET_TIMERSLACK, FS_MICROSECOND);
    for (unsigned heard = alarms; running; heard = alarms) {
        const struct timespec nap = {.tv_nsec = poll_or_stand_by()};
        if (nap.tv_nsec)
            syscall(SYS_futex, &alarms, FUTEX_WAIT_PRIVATE, heard, &nap, NULL, 0);
    }
    return unused;
}

static void start_thread(void)
{
    /* The program's signals are for its own threads, but its handlers must hear of a fault. */
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGFPE);
    sigdelset(&all, SIGILL);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    running = true;
    const int error = pthread_create(&thread, NULL, serve, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) {
        pthread_setname_np(thread, "farside");
        return;
    }
    running = false;
    fs_say("warning: cannot start the progress thread (%s); a transfer to this rank hangs for as "
           "long as it computes or waits in its own MPI calls. Raise `ulimit -u` or `ulimit -v`",
           strerror(error));
}

void fs_progress_start(enum fs_activity (*poll)(void), int mode)
{
    pthread_mutex_lock(&starting);
    if (!poller) {
        poller = poll;
        spinning = mode == FS_PROGRESS_SPIN;
        if (mode != FS_PROGRESS_NONE && !forbidden)
            start_thread();
    }
    pthread_mutex_unlock(&starting);
}

bool fs_progress_has_thread(void) { return running; }

static void end_thread(void)
{
    if (!atomic_exchange(&running, false))
        return;
    wake_thread();
    pthread_join(thread, NULL);
}

void fs_progress_forbid_thread(void)
{
    forbidden = true;
    end_thread();
}

void fs_progress_stop(void)
{
    end_thread();
    poller = NULL;
    listener = NULL;
    idle_work = NULL;
}

static void explain(struct fs_awaited awaited, int64_t waited)
{
    char peer[32] = "", window[32] = "";
    if (awaited.peer >= 0) {
        MPI_Group job, world;
        int rank;
        PMPI_Comm_group(fs_job.comm, &job);
        PMPI_Comm_group(MPI_COMM_WORLD, &world);
        PMPI_Group_translate_ranks(job, 1, &awaited.peer, world, &rank);
        PMPI_Group_free(&job);
        PMPI_Group_free(&world);
        snprintf(peer, sizeof peer, ", peer rank %d", rank);
    }
    if (awaited.window >= 0)
        snprintf(window, sizeof window, ", window %d", awaited.window);
    fs_say("still waiting after %.1f s for %s%s%s", (double)waited / FS_SECOND, awaited.what, peer,
           window);
}

void fs_await(bool (*done)(void *), void *argument, struct fs_awaited awaited)
{
    if (done(argument))
        return;
    waiters++;
    const struct fs_listener *also = listener;
    bool (*const other_work)(void) = idle_work;
    /* A rank that shares its core is too often away to be counted on. */
    const bool listening = also && !fs_job.crowded;
    if (listening)
        also->listen(1);
    const int64_t start = fs_now();
    note_arrival(start);
    int64_t now = start, active = start, advanced = start, patience = fs_settings.timeout;
    for (;;) {
        const bool served =
            (also && also->serve()) || (now - start > CALLER_SPIN && other_work && other_work());
        const enum fs_activity activity = poll_once();
        if (done(argument))
            break;
        now = fs_now();
        if (now - advanced > CALLER_SPIN / 10) {
            advanced = now;
            advance_library();
        }
        if (served || activity != FS_IDLE)
            active = now;
        else if (fs_job.crowded && now - active > CALLER_YIELD)
            fs_sleep(CALLER_NAP);
        else if (fs_job.crowded || now - active > CALLER_SPIN)
            sched_yield();
        if (patience && now - start > patience) {
            explain(awaited, now - start);
            patience *= 4;
        }
    }
    if (listening)
        also->listen(-1);
    atomic_store_explicit(&last_visit, now, memory_order_relaxed);
    waiters--;
    if (now - start > LONG_WAIT && running)
        wake_thread();
}

struct pending {
    MPI_Request *request;
    MPI_Status *status;
};

static bool request_is_done(void *argument)
{
    const struct pending *pending = argument;
    int done;
    FS_NEXT(PMPI_Test)(pending->request, &done, pending->status);
    return done;
}

void fs_await_request(MPI_Request *request, MPI_Status *status, struct fs_awaited awaited)
{
    fs_await(request_is_done, &(struct pending){request, status}, awaited);
}
