/* The loop in which callers wait, and the thread that polls when none does. */
#include "mpi_shim/runtime/progress/progress.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/fp_mode.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/progress/file_progress.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/thread.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A caller yields once it has waited this long, and naps after this long if ranks share cores. */
static const int64_t CALLER_SPIN = 100 * FS_MICROSECOND, CALLER_YIELD = 2 * FS_MILLISECOND;
static const int64_t CALLER_NAP = 200 * FS_MICROSECOND;
/* A waiting caller lets MPI advance this often. Beside a poller that does not, it begins only
 * after CALLER_SPIN, when the wait is no longer a plain round trip. */
static const int64_t LIBRARY_GAP = 10 * FS_MICROSECOND;

static struct fs_poller poller;
static struct fs_watcher watcher;
/* Null until there is a poller. */
static const struct fs_thread_policy *_Atomic policy;
static const struct fs_listener *_Atomic listener;
static bool (*_Atomic idle_work)(void), (*_Atomic barrier_work)(void);
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static pthread_t thread;
static sem_t has_started;
static _Atomic pid_t thread_id;
static atomic_bool running, forbidden, avoids_mpi;
/* A thread that calls MPI may do the library's arithmetic, for native windows or non-blocking
 * reductions. So it follows the mode that the program had when it last waited here. */
static atomic_uint programs_fp_mode;

atomic_int fs_polling_callers;

static _Thread_local struct {
    const struct fs_thread_policy *entered; /* null unless this thread has taken over */
    int waits;                              /* how many it is inside */
    bool in_exchange;
} caller;

/* What is awaited may depend on a message of the program's own, which moves only inside MPI. */
static void advance_library(void)
{
    if ((!policy || poller.arm) && !avoids_mpi)
        fs_advance_mpi();
}

void fs_progress_avoid_mpi(void) { avoids_mpi = true; }

bool fs_progress_may_call_mpi(void) { return !avoids_mpi; }

void fs_progress_set_watcher(struct fs_watcher given) { watcher = given; }

void fs_progress_add_listener(const struct fs_listener *added) { listener = added; }

void fs_progress_set_idle_work(bool (*run)(void)) { idle_work = run; }

void fs_progress_set_barrier_work(bool (*run)(void)) { barrier_work = run; }

static bool do_barrier_work(enum fs_wait_kind kind)
{
    bool (*const run)(void) = barrier_work;
    return (kind == FS_WAIT_BARRIER || kind == FS_WAIT_FENCE || kind == FS_WAIT_COMPLETE) && run &&
           run();
}

bool fs_progress_is_needed(void)
{
    const struct fs_listener *also = listener;
    return (policy && !(running && poller.arm)) || (also && also->is_wanted());
}

static void enter(const struct fs_thread_policy *polling)
{
    fs_polling_callers++;
    caller.entered = polling;
    polling->enter();
}

void fs_progress_take_over(void)
{
    if (caller.waits == 0 && !caller.entered && policy == &fs_sleeping)
        enter(&fs_sleeping);
}

/* A policy may poll, and so send, while it holds a lock that taking over would need too. */
static void without_taking_over(void (*action)(void))
{
    caller.waits++;
    action();
    caller.waits--;
}

static void leave(int64_t waited)
{
    const struct fs_thread_policy *entered = caller.entered;
    if (!entered || caller.waits > 0 || (caller.in_exchange && entered == &fs_sleeping))
        return;
    /* Leaving may poll, and so send. */
    caller.waits++;
    entered->leave(waited);
    caller.waits--;
    caller.entered = NULL;
    fs_polling_callers--;
}

void fs_progress_hand_back_now(void)
{
    if (caller.entered && caller.waits == 0 && !caller.in_exchange)
        poller.poll();
    leave(0);
}

void fs_progress_begin_exchange(void) { caller.in_exchange = true; }

void fs_progress_end_exchange(void)
{
    caller.in_exchange = false;
    fs_progress_hand_back();
}

void fs_progress_poll(void)
{
    if (listener)
        listener->serve();
    if (policy)
        without_taking_over(policy->visit);
    leave(0);
    advance_library();
}

void fs_progress_poll_if_due(void)
{
    if (policy)
        without_taking_over(policy->visit_if_due);
}

void fs_progress_step_aside(void)
{
    if (policy)
        without_taking_over(policy->step_aside);
}

void fs_progress_remind(void)
{
    if (policy)
        policy->remind();
}

/* Since Linux 6.12, a thread that asks for a short time slice takes a busy core sooner when it
 * wakes. Older kernels ignore the request. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = 100 * FS_MICROSECOND;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void *serve(void *chosen)
{
    const struct fs_thread_policy *own = chosen;
    if (poller.arm) {
        fs_keep_thread_out_of_mpi();
        ask_for_short_slices();
    } else {
        fs_skip_file_progress();
    }
    thread_id = gettid();
    caller.waits = 1; /* it has nobody to take over from */
    prctl(PR_SET_TIMERSLACK, FS_MICROSECOND);
    sem_post(&has_started);
    while (running) {
        if (programs_fp_mode != fs_fp_mode())
            fs_fp_set_mode(programs_fp_mode);
        own->step();
    }
    return NULL;
}

/* Without the thread, a transfer to a rank that computes or waits in MPI would hang. */
static void start_thread(const struct fs_thread_policy *chosen)
{
    const int error = chosen->start(&poller);
    running = true;
    sem_init(&has_started, 0, 0);
    const char *failure = error == EMFILE ? "there are no descriptors left; raise `ulimit -n`"
                          : error         ? strerror(error)
                                          : fs_thread_start(&thread, serve, (void *)chosen);
    if (failure)
        fs_die("cannot start the progress thread: %s", failure);
    pthread_setname_np(thread, "farside");
    /* A new thread does not take a busy core, so the first request would wait for a time slice. */
    while (sem_wait(&has_started) != 0)
        continue;
}

static const struct fs_thread_policy *start_polling(int mode)
{
    if (mode == FS_PROGRESS_NONE || (forbidden && !poller.arm)) {
        fs_napping.start(&poller);
        return &fs_napping;
    }
    const struct fs_thread_policy *chosen = mode == FS_PROGRESS_SPIN ? &fs_spinning
                                            : poller.arm             ? &fs_sleeping
                                                                     : &fs_napping;
    programs_fp_mode = fs_fp_mode();
    start_thread(chosen);
    return chosen;
}

void fs_progress_start(const struct fs_poller *given, int mode)
{
    pthread_mutex_lock(&starting);
    if (!policy) {
        poller = *given;
        policy = start_polling(mode);
    }
    pthread_mutex_unlock(&starting);
}

bool fs_progress_has_thread(void) { return running; }

pid_t fs_progress_thread_id(void) { return running ? thread_id : 0; }

static void end_thread(void)
{
    if (!atomic_exchange(&running, false))
        return;
    policy->wake();
    pthread_join(thread, NULL);
    policy->stop();
    fs_napping.start(&poller);
    policy = &fs_napping;
}

void fs_progress_forbid_thread(void)
{
    forbidden = true;
    if (!poller.arm)
        end_thread();
}

void fs_progress_stop(void)
{
    end_thread();
    policy = NULL;
    listener = NULL;
    idle_work = barrier_work = NULL;
    avoids_mpi = false;
}

void fs_await_explained(bool (*done)(void *), fs_explainer *explain, void *argument,
                        struct fs_awaited awaited)
{
    if (programs_fp_mode != fs_fp_mode())
        programs_fp_mode = fs_fp_mode();
    if (done(argument)) {
        leave(0);
        return;
    }
    const struct fs_thread_policy *const polling = policy;
    if (polling && !caller.entered)
        enter(polling);
    caller.waits++;
    const struct fs_listener *also = listener;
    bool (*const other_work)(void) = idle_work;
    /* A rank that shares its core is too often away to be counted on. */
    const bool listening = also && !fs_job.crowded;
    if (listening)
        also->listen(1);
    const int64_t start = fs_now();
    int64_t now = start, active = start, advanced = start + (polling ? CALLER_SPIN : 0);
    int64_t next_look = watcher.first_look ? start + watcher.first_look : INT64_MAX;
    struct fs_wait wait = {
        .awaited = awaited, .explain = explain, .argument = argument, .start = start};
    for (;;) {
        const bool served =
            (also && also->serve()) || (now - start > CALLER_SPIN && other_work && other_work());
        const enum fs_activity activity = policy ? poller.poll() : FS_IDLE;
        if (done(argument))
            break;
        now = fs_now();
        if (now - advanced > LIBRARY_GAP) {
            advanced = now;
            advance_library();
        }
        if (served || activity != FS_IDLE ||
            (now - active > CALLER_SPIN && do_barrier_work(awaited.kind)))
            active = now;
        else if (fs_job.crowded && now - active > CALLER_YIELD)
            (polling ? polling->rest : fs_sleep)(CALLER_NAP);
        else if (fs_job.crowded || now - active > CALLER_SPIN)
            sched_yield();
        if (now > next_look)
            next_look = watcher.look(&wait, now);
    }
    if (wait.serial)
        watcher.end(&wait);
    if (listening)
        also->listen(-1);
    caller.waits--;
    leave(now - start);
}

void fs_await(bool (*done)(void *), void *argument, struct fs_awaited awaited)
{
    fs_await_explained(done, NULL, argument, awaited);
}

void fs_await_collective(struct fs_collective *collective, struct fs_awaited awaited)
{
    fs_await_explained(fs_collective_has_ended, fs_collective_explain, collective, awaited);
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
