/* Starting and ending ARMCI, and MPI under it. */
#include "armci/allocation.h"
#include "armci/comex.h"
#include "armci/directory.h"
#include "armci/domain.h"
#include "armci/group.h"
#include "armci/mutex.h"
#include "armci/notify.h"
#include "mpi_shim/device/detect.h"
#include "mpi_shim/lifecycle/disconnect.h"
#include "mpi_shim/lifecycle/mpi_init.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/forked_child.h"
#include "mpi_shim/share.h"

#include <dlfcn.h>
#include <stdlib.h>

static int depth;
/* Global Arrays follows ARMCI_Init_mpi_comm with an ARMCI_Init that it never finalizes. */
static bool next_init_is_free;

/* Programs call ARMCI_Finalize on one rank and then abort, so it waits only this long for the
 * others. If any rank gives up, all keep serving until the next ARMCI_Init or MPI_Finalize. */
static const int64_t GRACE = 2 * FS_SECOND;
static struct {
    bool deferred;
    int size, someone_left;
    int64_t deadline;
    struct fs_collective arrival;
    MPI_Request verdict;
} ending;

/* Null unless the shim is loaded too. */
static __typeof__(&farside_shared_runtime) find_shim(void)
{
    return dlsym(RTLD_DEFAULT, "farside_shared_runtime");
}

/* The shim has more to do in these, and its definitions win when both are linked statically. */
__attribute__((weak)) void fs_before_mpi_init(void) {}

__attribute__((weak)) void fs_after_mpi_init(void)
{
    if (!find_shim())
        fs_offer_to_guard_disconnect();
}

static void map_peers(void)
{
    fs_armci.peer_of = fs_calloc(fs_armci.size, sizeof *fs_armci.peer_of);
    PMPI_Allgather(&fs_armci.runtime->peer, 1, MPI_INT, fs_armci.peer_of, 1, MPI_INT,
                   fs_armci.internal);
    for (int proc = 0; proc < fs_armci.size; proc++)
        fs_armci.peers = (int)fs_max(fs_armci.peers, fs_armci.peer_of[proc] + 1);
    fs_armci.proc_of = fs_calloc(fs_armci.peers, sizeof *fs_armci.proc_of);
    memset(fs_armci.proc_of, -1, fs_armci.peers * sizeof *fs_armci.proc_of);
    for (int proc = 0; proc < fs_armci.size; proc++)
        fs_armci.proc_of[fs_armci.peer_of[proc]] = proc;
}

static void tear_down(void)
{
    fs_mutexes_stop();
    fs_allocations_stop();
    fs_directory_stop();
    fs_notify_stop();
    fs_groups_stop();
    PMPI_Comm_free(&fs_armci.messages);
    PMPI_Comm_free(&fs_armci.internal);
    fs_armci.runtime->close();
    free(fs_armci.peer_of);
    free(fs_armci.proc_of);
    fs_armci = (struct fs_armci){0};
}

static void finish_ending(void)
{
    if (!ending.deferred)
        return;
    fs_armci.size = ending.size;
    fs_finish_collective(fs_armci.runtime, NULL, FS_WAIT_ARMCI_FINALIZE, &ending.arrival);
    fs_finish(NULL, FS_WAIT_ARMCI_FINALIZE, &ending.verdict);
    tear_down();
    ending.deferred = false;
}

static bool arrived_or_late(void *unused)
{
    (void)unused;
    int arrived;
    PMPI_Test(&ending.arrival.request, &arrived, MPI_STATUS_IGNORE);
    return arrived || fs_now() > ending.deadline;
}

static void end(void)
{
    fs_synchronize();
    fs_armci.runtime->backend.flush(FS_ALL_PEERS);
    ending.deferred = true;
    ending.size = fs_armci.size;
    ending.deadline = fs_now() + GRACE;
    fs_armci.size = depth = 0;
    ending.arrival = (struct fs_collective){.comm = fs_armci.internal};
    PMPI_Ibarrier(fs_armci.internal, &ending.arrival.request);
    fs_armci.runtime->await(arrived_or_late, NULL,
                            fs_waiting_in("ARMCI_Finalize", FS_WAIT_BARRIER, -1));
    const bool leaving = ending.arrival.request != MPI_REQUEST_NULL;
    ending.someone_left = leaving;
    PMPI_Iallreduce(MPI_IN_PLACE, &ending.someone_left, 1, MPI_INT, MPI_MAX, fs_armci.internal,
                    &ending.verdict);
    if (leaving)
        return;
    fs_finish("ARMCI_Finalize", FS_WAIT_BARRIER, &ending.verdict);
    if (!ending.someone_left)
        finish_ending();
}

static void end_with_mpi(void)
{
    if (depth > 0)
        end();
    finish_ending();
}

void armci_msg_finalize(void)
{
    if (fs_mpi_is_running() && !fs_is_forked_child())
        MPI_Finalize();
}

/* After a failure the other ranks may never come, and the launcher is about to end them. */
static void end_mpi_at_exit(int status, void *unused)
{
    (void)unused;
    if (status == 0)
        armci_msg_finalize();
}

static void start_mpi(const char *call, int *argc, char ***argv, int thread_level)
{
    int started, provided;
    fs_mark_as_rank();
    PMPI_Initialized(&started);
    if (started && !fs_mpi_is_running())
        fs_die("%s: called after MPI_Finalize", call);
    if (started)
        return;
    MPI_Init_thread(argc, argv, thread_level, &provided);
    on_exit(end_mpi_at_exit, NULL);
}

void armci_msg_init(int *argc, char ***argv) { start_mpi(__func__, argc, argv, MPI_THREAD_SINGLE); }

static const struct fs_runtime *open_runtime(MPI_Comm comm)
{
    __typeof__(&farside_shared_runtime) shared = find_shim();
    const struct fs_runtime *runtime = shared ? shared(PACKAGE_VERSION) : NULL;
    return runtime ? runtime : fs_runtime_open(comm);
}

static void set_up(MPI_Comm comm)
{
    static bool hooked;
    finish_ending();
    fs_armci.runtime = open_runtime(comm);
    fs_armci.observed = fs_armci.runtime->observer;
    if (!hooked)
        fs_armci.runtime->at_mpi_finalize(end_with_mpi);
    hooked = true;

    /* Unlike a duplicate, a split runs none of the program's attribute callbacks. */
    PMPI_Comm_split(comm, 0, 0, &fs_armci.internal);
    PMPI_Comm_set_errhandler(fs_armci.internal, MPI_ERRORS_ARE_FATAL);
    PMPI_Comm_dup(fs_armci.internal, &fs_armci.messages);
    PMPI_Comm_rank(comm, &fs_armci.rank);
    PMPI_Comm_size(comm, &fs_armci.size);
    map_peers();
    fs_groups_start();
    fs_domains_start();
    fs_directory_start();
    fs_notify_start();
    fs_mutexes_start();
    /* Otherwise the first transfer would have to search for GPU drivers. */
    fs_loaded_drivers();
}

/* A nested Init joins the running one, which cannot change its ranks. */
static void check_communicator(const char *call, MPI_Comm comm)
{
    int relation;
    if (comm == MPI_COMM_NULL)
        fs_die("%s: the communicator is MPI_COMM_NULL", call);
    if (depth == 0)
        return;
    PMPI_Comm_compare(comm, fs_armci.internal, &relation);
    if (relation != MPI_CONGRUENT)
        fs_die("%s: ARMCI is running on other ranks than the communicator's; call ARMCI_Finalize "
               "first",
               call);
}

static int initialize(const char *call, int *argc, char ***argv, int thread_level, MPI_Comm comm)
{
    start_mpi(call, argc, argv, thread_level);
    if (depth == 0) {
        fs_refuse_comex(call);
        set_up(comm);
    }
    if (thread_level == MPI_THREAD_MULTIPLE && !fs_armci.runtime->allow_threads())
        fs_die("%s: MPI was started without MPI_THREAD_MULTIPLE; ask MPI_Init_thread for it", call);
    depth += depth == 0 || !next_init_is_free;
    next_init_is_free = false;
    /* Global Arrays calls plain ARMCI_Init, and leaves it to MPI's level to allow threads. */
    fs_armci.threaded |= thread_level == MPI_THREAD_MULTIPLE || fs_armci.runtime->threaded;
    return 0;
}

int PARMCI_Init(void)
{
    return initialize("ARMCI_Init", NULL, NULL, MPI_THREAD_SINGLE, MPI_COMM_WORLD);
}
FS_PROFILED(ARMCI_Init);

int PARMCI_Init_args(int *argc, char ***argv)
{
    return initialize("ARMCI_Init_args", argc, argv, MPI_THREAD_SINGLE, MPI_COMM_WORLD);
}
FS_PROFILED(ARMCI_Init_args);

int PARMCI_Init_thread(int thread_level)
{
    return initialize("ARMCI_Init_thread", NULL, NULL, thread_level, MPI_COMM_WORLD);
}
FS_PROFILED(ARMCI_Init_thread);

int PARMCI_Init_thread_comm(int thread_level, MPI_Comm comm)
{
    check_communicator("ARMCI_Init_thread_comm", comm);
    return initialize("ARMCI_Init_thread_comm", NULL, NULL, thread_level, comm);
}
FS_PROFILED(ARMCI_Init_thread_comm);

int PARMCI_Init_mpi_comm(MPI_Comm comm)
{
    check_communicator("ARMCI_Init_mpi_comm", comm);
    initialize("ARMCI_Init_mpi_comm", NULL, NULL, MPI_THREAD_SINGLE, comm);
    next_init_is_free = true;
    return 1;
}
FS_PROFILED(ARMCI_Init_mpi_comm);

int PARMCI_Initialized(void) { return depth > 0; }
FS_PROFILED(ARMCI_Initialized);

/* One too many is harmless, and is what an exit handler makes after MPI_Finalize. */
int PARMCI_Finalize(void)
{
    next_init_is_free = false;
    if (depth == 1 && !fs_is_forked_child())
        end();
    else if (depth > 1)
        depth--;
    return 0;
}
FS_PROFILED(ARMCI_Finalize);

/* Programs call this before they abort. Nothing that the library holds outlives the process. */
void ARMCI_Cleanup(void) {}

void ARMCI_Error(const char *message, int code)
{
    fs_say("ARMCI_Error: %s (code %d)", message ? message : "", code);
    fs_abort(code);
}

void armci_msg_abort(int code)
{
    fs_say("armci_msg_abort: code %d", code);
    fs_abort(code);
}
