/* The collective steps that open the UCX wire: choosing devices, exchanging addresses, and a
 * trial. */
#include "mpi_shim/engine/wire/ucx/set_up.h"

#include "mpi_shim/engine/wire/probe.h"
#include "mpi_shim/engine/wire/ucx/connection.h"
#include "mpi_shim/engine/wire/ucx/idle.h"
#include "mpi_shim/engine/wire/ucx/interfaces.h"
#include "mpi_shim/engine/wire/ucx/ports.h"
#include "mpi_shim/engine/wire/ucx/rma.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/progress/progress.h"
#include "mpi_shim/runtime/ranks.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void finish(MPI_Request *request)
{
    fs_await_request(request, MPI_STATUS_IGNORE, fs_waiting_for(FS_WAIT_WIRE_START, -1, -1));
}

static int largest(MPI_Comm comm, int value)
{
    MPI_Request request;
    PMPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, comm, &request);
    finish(&request);
    return value;
}

static bool open_worker(struct fs_ucx_plan plan)
{
    fs_ucx_forget_failure();
    fs_ucx_connections_start(plan.network);
    if (!fs_ucx_worker_open(plan))
        return false;
    fs_ucx_idle_start();
    return true;
}

/* Collective. Returns what each member gave, all padded with zeros to `*bytes`. */
static void *gather(MPI_Comm comm, const void *own, size_t own_bytes, int *bytes)
{
    int rank, size;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    *bytes = largest(comm, (int)own_bytes);
    char *all = fs_calloc(size, *bytes);
    if (own_bytes)
        memcpy(all + (size_t)rank * *bytes, own, own_bytes);
    MPI_Request request;
    PMPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, all, *bytes, MPI_BYTE, comm, &request);
    finish(&request);
    return all;
}

static char *gather_addresses(MPI_Comm comm, int *bytes)
{
    return gather(comm, fs_ucx_worker.address, fs_ucx_worker.address_bytes, bytes);
}

void fs_ucx_join(MPI_Comm comm, void (*lock)(void), void (*unlock)(void))
{
    int size, bytes;
    PMPI_Comm_size(comm, &size);
    int *peers = fs_comm_ranks_in(comm, fs_job.comm);
    lock();
    if (!fs_ucx_worker.handle) {
        if (!open_worker((struct fs_ucx_plan){FS_SHARED_MEMORY, .overrides = true}))
            fs_die("a window needs messages, and UCX fails: %s. Set FARSIDE_WIRE=mpi",
                   fs_ucx_failure());
        fs_ucx_phase = FS_UCX_RUNNING;
        fs_ucx_rma_set_up();
    }
    bool lacks_any = false;
    for (int rank = 0; rank < size; rank++)
        lacks_any |= !fs_ucx_address(peers[rank]);
    unlock();
    if (largest(comm, lacks_any)) {
        char *all = gather_addresses(comm, &bytes);
        lock();
        for (int rank = 0; rank < size; rank++)
            fs_ucx_add_address(peers[rank], all + (size_t)rank * bytes, bytes);
        unlock();
        free(all);
        /* Nobody may send before its target has the address to reply to. */
        largest(comm, 0);
    }
    free(peers);
}

/* Every host compares itself with the first, and the first with the second. */
static void choose_interfaces(char *list, size_t capacity)
{
    const int second = -largest(fs_job.comm, fs_job.first_on_host ? -fs_job.rank : -INT_MAX);
    const struct fs_interfaces own = fs_interfaces_find();
    struct fs_interfaces of_first = own, of_second = own;
    PMPI_Bcast(&of_first, sizeof own, MPI_BYTE, 0, fs_job.comm);
    PMPI_Bcast(&of_second, sizeof own, MPI_BYTE, second, fs_job.comm);
    fs_interfaces_choose(&own, fs_job.first_on_host ? &of_first : &of_second, list, capacity);
}

/* Every rank gives its own addresses, because ranks of one host may be in different containers. */
static void open_ports_to_the_job(void)
{
    if (!largest(fs_job.comm, fs_ucx_has_ports()))
        return;
    int count, bytes;
    struct in6_addr *own = fs_interfaces_addresses(&count);
    struct in6_addr *all = gather(fs_job.comm, own, count * sizeof *own, &bytes);
    free(own);
    fs_ucx_ports_set_hosts(all, fs_job.size * (bytes / sizeof *all));
    fs_ucx_ports_open();
}

static const char *attempt(struct fs_ucx_plan plan)
{
    open_worker(plan);
    const char *failure = fs_first_reason(fs_ucx_failure());
    if (failure) {
        fs_ucx_connections_stop();
        return failure;
    }
    open_ports_to_the_job();
    int bytes;
    char *all = gather_addresses(fs_job.comm, &bytes);
    fs_ucx_set_addresses(all, bytes);

    fs_ucx_intercept_log(true);
    const struct fs_probe probe = fs_wire_probe(&fs_ucx_wire, fs_ucx_failure);
    fs_ucx_intercept_log(false);
    if (probe.peer >= 0 && !probe.answered)
        fs_ucx_fail("no answer from rank %d over %s within %d s", probe.peer,
                    fs_ucx_worker.transports, FS_PROBE_SECONDS);
    if (probe.overslept)
        fs_ucx_fail("a message over %s does not wake a thread that sleeps",
                    fs_ucx_worker.transports);
    if (!(failure = fs_first_reason(fs_ucx_failure()))) {
        fs_ucx_rma_try(probe);
        failure = fs_first_reason(fs_ucx_failure());
    }
    fs_ucx_ports_close();
    if (failure)
        fs_wire_stop();
    else
        fs_ucx_phase = FS_UCX_RUNNING;
    return failure;
}

const char *fs_ucx_trial(enum fs_network network, struct fs_wire_report *report)
{
    struct fs_ucx_plan plan = {network,
                               .overrides = fs_job.hosts == 1 && fs_settings.wire != FS_WIRE_UCX};
    if (network == FS_TCP && fs_job.hosts == 1)
        snprintf(plan.devices, sizeof plan.devices, "lo");
    else if (network == FS_TCP)
        choose_interfaces(plan.devices, sizeof plan.devices);
    const char *failure = attempt(plan);
    /* The MPI library may not use UCX, so nobody need have noticed that the site's settings are
     * wrong. But one that leaves only TCP is no mistake, and gets its trial with TCP. */
    const bool may_be_wrong = (fs_ucx_site.sets_transports || fs_ucx_site.sets_devices) &&
                              !(network == FS_ADAPTERS && fs_ucx_site.excludes_adapters);
    if (failure && !plan.overrides && largest(fs_job.comm, may_be_wrong)) {
        char first[FS_REASON_BYTES];
        snprintf(first, sizeof first, "%s", failure);
        plan.overrides = true;
        failure = attempt(plan);
        if (!failure && fs_job.rank == 0)
            fs_say("warning: ignoring UCX_TLS and UCX_NET_DEVICES, and using %s, because %s",
                   fs_ucx_worker.transports, first);
    }
    if (!failure) {
        snprintf(report->name, sizeof report->name, "ucx over %s", fs_ucx_worker.transports);
        snprintf(report->library, sizeof report->library, "UCX %s", ucx.ucp_get_version_string());
        fs_ucx_ports_describe(report->ports, sizeof report->ports);
        fs_ucx_rma_describe(report->rdma, sizeof report->rdma);
    }
    return failure;
}
