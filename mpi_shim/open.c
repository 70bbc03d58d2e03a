/* Starting and stopping the runtime. */
#include "mpi_shim/choose.h"
#include "mpi_shim/engine/engine.h"
#include "mpi_shim/engine/wire/choice.h"
#include "mpi_shim/hang/start_up.h"
#include "mpi_shim/hang/status.h"
#include "mpi_shim/hang/watch.h"
#include "mpi_shim/lifecycle/disconnect.h"
#include "mpi_shim/lifecycle/mpi_finalize.h"
#include "mpi_shim/lifecycle/thread_level.h"
#include "mpi_shim/native/native.h"
#include "mpi_shim/observe/profile.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/text.h"
#include "mpi_shim/runtime/thread.h"
#include "strided/kernel.h"

#include <stdarg.h>

static struct fs_runtime runtime;
static int users;

static const char *select_kernels(void)
{
    static const char *const names[] = {"portable", "avx2", "avx512"};
    const enum fs_isa best = fs_isa_best();
    const enum fs_isa isa = fs_settings.kernels ? (enum fs_isa)(fs_settings.kernels - 1) : best;
    if (isa > best)
        fs_die("FARSIDE_KERNELS=%s is more than this processor has; its best is %s", names[isa],
               names[best]);
    fs_kernels_select(isa);
    fs_paces_rows = fs_settings.row_pacing;
    return names[isa];
}

/* Returns why some rank cannot start a thread, or null. Between hosts every window needs the
 * thread, and only now can the ranks still agree to do without the engine. */
static const char *survey_threads(void)
{
    if (fs_job.hosts == 1 || fs_settings.progress == FS_PROGRESS_NONE)
        return NULL;
    char own[160];
    const char *failure = fs_thread_trial();
    snprintf(own, sizeof own, "a rank cannot start a thread: %s", failure ? failure : "");
    return fs_first_reason(failure ? own : NULL);
}

/* What serves in place of the best wire may be slower. And the thread level was chosen in the hope
 * of a wire that only the ranks together could try, so there may now be no thread. */
static void warn_of_failed_trial(void)
{
    const struct fs_wire_choice *choice = &fs_wire_choice;
    if (choice->wire == choice->failed && !runtime.is_native) {
        fs_say("warning: using %s, which may be slower than the MPI library's network, because %s. "
               "FARSIDE_WIRE=mpi uses the library's",
               choice->report.name, choice->failure);
        return;
    }
    const bool lacks_thread = !runtime.has_thread && fs_settings.progress != FS_PROGRESS_NONE;
    if (lacks_thread && !runtime.is_native)
        return; /* the first window that needs the wire ends the job, and says why */
    fs_say("warning: %s cannot be used: %s. %s serve%s", choice->failed->title, choice->failure,
           runtime.is_native ? "The MPI library's own windows" : choice->wire->title,
           lacks_thread ? ", and a rank may not answer while it computes or waits in MPI; "
                          "FARSIDE_WIRE=mpi gets that back"
                        : "; FARSIDE_WIRE=mpi skips this trial");
}

/* Adds a line to those that `farside info` and FARSIDE_VERBOSE show. */
__attribute__((format(printf, 1, 2))) static void note_choice(const char *format, ...)
{
    char line[sizeof runtime.choices / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fs_append(runtime.choices, sizeof runtime.choices, "%s\n", line);
    if (fs_settings.verbose && fs_job.rank == 0)
        fs_say("%s", line);
}

static bool allow_threads(void)
{
    int level;
    PMPI_Query_thread(&level);
    fs_job.threaded = true;
    if (level == MPI_THREAD_MULTIPLE)
        return true;
    if (runtime.is_native || !fs_wire_choice.wire->bypasses_mpi)
        return false;
    fs_progress_avoid_mpi();
    return true;
}

static void close_runtime(void)
{
    if (--users > 0)
        return;
    runtime.backend.stop();
    if (fs_settings.stats || fs_settings.profile)
        fs_profile_report();
    fs_watch_stop();
    fs_job_end();
}

static void start(MPI_Comm comm)
{
    fs_meet_at_start_up(comm, fs_is_inside_mpi_init);
    fs_job_start(comm);
    fs_job.threaded = fs_program_is_threaded();
    fs_watch_start();
    const char *kernels = select_kernels();
    fs_guard_disconnect();
    fs_wire_choose(fs_candidates, fs_job.hosts > 1 ? fs_host_fabric() : FS_NO_FABRIC);
    const struct fs_wire_choice *wire = &fs_wire_choice;
    const char *no_thread = survey_threads(); /* after the wire has started any of its own */
    const struct fs_choice backend = fs_choose_backend(wire->wire, no_thread, fs_native_works);
    const struct fs_choice progress =
        fs_choose_progress(backend.value == FS_BACKEND_NATIVE ? NULL : wire->wire, no_thread);

    runtime = (struct fs_runtime){.await = fs_await,
                                  .await_explained = fs_await_explained,
                                  .await_request = fs_await_request,
                                  .set_explainer = fs_status_set_api,
                                  .poll = fs_progress_poll,
                                  .poll_if_due = fs_progress_poll_if_due,
                                  .allow_threads = allow_threads,
                                  .close = close_runtime,
                                  .at_mpi_finalize = fs_at_mpi_finalize,
                                  .copy = fs_kernel_copy(),
                                  .peer = fs_job.rank,
                                  .first_neighbour = fs_job.rank,
                                  .is_native = backend.value == FS_BACKEND_NATIVE,
                                  .has_thread = progress.value != FS_PROGRESS_NONE,
                                  .threaded = fs_program_is_threaded()};
    if (wire->failed && fs_job.rank == 0)
        warn_of_failed_trial();
    const char *sharing = "the MPI library's";
    if (runtime.is_native)
        fs_native_start(&runtime, progress.value);
    else
        sharing = fs_engine_start(&runtime, progress.value);
    if (fs_settings.stats || fs_settings.profile)
        fs_profile_wrap(&runtime, runtime.is_native ? "" : wire->report.name);
    runtime.wants_names = runtime.observer || fs_settings.cache == FS_CACHE_BARRIER;

    static const char *const modes[] = {"", "thread", "spin", "none"};
    const bool on_demand = !runtime.is_native && runtime.has_thread;
    note_choice("job: %d ranks on %d nodes of %d hosts", fs_job.size, fs_job.nodes, fs_job.hosts);
    note_choice("back end: %s (%s)", runtime.is_native ? "native" : "engine", backend.reason);
    note_choice("wire: %s (%s)", runtime.is_native ? "none" : wire->report.name, wire->reason);
    if (wire->report.rdma[0])
        note_choice("RDMA: %s", wire->report.rdma);
    if (wire->report.ports[0])
        note_choice("wire's TCP ports: %s", wire->report.ports);
    if (wire->report.library[0])
        note_choice("wire's library: %s", wire->report.library);
    note_choice("progress: %s (%s)%s", modes[progress.value], progress.reason,
                on_demand ? ", started when a window needs messages" : "");
    note_choice("shared memory: %s", sharing);
    if (!runtime.is_native)
        note_choice("huge pages: %s", fs_engine_huge_pages());
    note_choice("kernels: %s", kernels);
}

const struct fs_runtime *fs_runtime_open(MPI_Comm comm)
{
    if (users++ == 0)
        start(comm);
    return &runtime;
}
