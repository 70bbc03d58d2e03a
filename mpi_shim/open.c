/* Starting and stopping the runtime. */
#include "mpi_shim/choose.h"
#include "mpi_shim/engine/engine.h"
#include "mpi_shim/lifecycle/disconnect.h"
#include "mpi_shim/lifecycle/mpi_finalize.h"
#include "mpi_shim/lifecycle/thread_level.h"
#include "mpi_shim/native/native.h"
#include "mpi_shim/observe/profile.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/topology.h"
#include "strided/kernel.h"

#include <stdlib.h>
#include <string.h>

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

/* Loading a topology takes tens of milliseconds, and on one node nothing depends on it. */
static void survey_hardware(struct fs_facts *facts)
{
    if (fs_job.nodes == 1)
        return;
    char names[64];
    const char *threads = getenv("OMP_NUM_THREADS");
    hwloc_topology_t topology = fs_topology_load();
    fs_job.rdma = fs_all(fs_job.comm, fs_topology_adapters(topology, names, sizeof names) > 0);
    facts->rdma = fs_job.rdma;
    facts->spare_core =
        fs_topology_has_spare_core(topology, &fs_job.binding, fs_job.sharers,
                                   threads ? (int)fs_max(1, strtol(threads, NULL, 10)) : 1);
    hwloc_topology_destroy(topology);
}

static void announce(void)
{
    for (const char *line = runtime.choices; *line; line = strchr(line, '\n') + 1)
        fs_say("%.*s", (int)strcspn(line, "\n"), line);
}

static void close_runtime(void)
{
    if (--users > 0)
        return;
    runtime.backend.stop();
    if (fs_settings.stats)
        fs_profile_report();
    fs_job_end();
}

static void start(MPI_Comm comm)
{
    fs_job_start(comm);
    const char *kernels = select_kernels();
    struct fs_facts facts = {.backend = (int)fs_settings.backend,
                             .progress = (int)fs_settings.progress,
                             .hosts = fs_job.hosts,
                             .multiple = fs_job.multiple,
                             .trial = fs_native_works};
    survey_hardware(&facts);
    fs_guard_disconnect();
    const struct fs_choice backend = fs_choose_backend(&facts);
    const struct fs_choice progress = fs_choose_progress(&facts, backend.value);

    runtime = (struct fs_runtime){.await = fs_await,
                                  .await_request = fs_await_request,
                                  .poll = fs_progress_poll,
                                  .poll_if_due = fs_progress_poll_if_due,
                                  .close = close_runtime,
                                  .at_mpi_finalize = fs_at_mpi_finalize,
                                  .copy = fs_kernel_copy(),
                                  .peer = fs_job.rank,
                                  .first_neighbour = fs_job.rank,
                                  .is_native = backend.value == FS_BACKEND_NATIVE,
                                  .threaded = fs_program_is_threaded()};
    const char *sharing = "the MPI library's";
    if (runtime.is_native)
        fs_native_start(&runtime, progress.value);
    else
        sharing = fs_engine_start(&runtime, progress.value);
    if (fs_settings.stats)
        fs_profile_wrap(&runtime);

    static const char *const modes[] = {"", "thread", "spin", "none"};
    const bool on_demand = !runtime.is_native && progress.value != FS_PROGRESS_NONE;
    snprintf(runtime.choices, sizeof runtime.choices,
             "job: %d ranks on %d nodes of %d hosts\nback end: %s (%s)\nprogress: %s (%s)%s\n"
             "shared memory: %s\nkernels: %s\n",
             fs_job.size, fs_job.nodes, fs_job.hosts, runtime.is_native ? "native" : "engine",
             backend.reason, modes[progress.value], progress.reason,
             on_demand ? ", started when a window needs messages" : "", sharing, kernels);
    if (fs_settings.verbose && fs_job.rank == 0)
        announce();
}

const struct fs_runtime *fs_runtime_open(MPI_Comm comm)
{
    if (users++ == 0)
        start(comm);
    return &runtime;
}
