/* Connects on first use, and ends the job when a peer is lost. */
#include "mpi_shim/engine/wire/ucx/connection.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <sys/resource.h>

/* A peer that has failed mostly has its own story to tell, and the launcher is about to end the
 * job with that peer's status. So this rank waits before it blames the network. */
static const int64_t LAUNCHER_DELAY = 3 * FS_SECOND;
enum { CONNECTING_SECONDS = 10 };
/* A connection takes a descriptor, and two if both ends began it at once. */
enum { DESCRIPTORS_FOR_A_PEER = 2, OTHER_DESCRIPTORS = 256 };

enum fs_ucx_phase fs_ucx_phase;
int fs_ucx_open_count;

static struct fs_ucx_connection **connections; /* by peer */
static TAILQ_HEAD(, fs_ucx_connection) by_age;
static bool descriptors_are_scarce;
static LIST_HEAD(, fs_ucx_connection) unproven;

/* MPI libraries raise the soft limit for their own sockets too. */
static void reserve_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t wanted = (rlim_t)DESCRIPTORS_FOR_A_PEER * fs_job.size + OTHER_DESCRIPTORS;
    descriptors_are_scarce = limit.rlim_max < wanted;
    if (limit.rlim_cur < wanted) {
        limit.rlim_cur = descriptors_are_scarce ? limit.rlim_max : wanted;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

void fs_ucx_connections_start(enum fs_network network)
{
    connections = fs_calloc(fs_job.size, sizeof(void *));
    TAILQ_INIT(&by_age);
    fs_ucx_open_count = 0;
    fs_ucx_phase = FS_UCX_TRYING;
    if (network == FS_TCP)
        reserve_descriptors();
}

struct fs_ucx_connection *fs_ucx_connection(int peer)
{
    if (!connections[peer]) {
        connections[peer] = fs_calloc(1, sizeof **connections);
        connections[peer]->peer = peer;
    }
    return connections[peer];
}

static const char *remedy(void)
{
#define OTHER_NETWORK "set UCX_NET_DEVICES to a network that joins all hosts, or FARSIDE_WIRE=mpi"
    return descriptors_are_scarce ? "raise `ulimit -n`, " OTHER_NETWORK : OTHER_NETWORK;
}

void fs_ucx_connection_works(struct fs_ucx_connection *connection)
{
    if (connection->unproven_since)
        LIST_REMOVE(connection, unproven_link);
    connection->unproven_since = 0;
}

void fs_ucx_connections_check(void)
{
    if (LIST_EMPTY(&unproven) || fs_ucx_phase != FS_UCX_RUNNING)
        return;
    const int64_t due = fs_now() - CONNECTING_SECONDS * FS_SECOND;
    struct fs_ucx_connection *connection;
    LIST_FOREACH(connection, &unproven, unproven_link) {
        if (connection->unproven_since < due) {
            fs_say("warning: no connection to rank %d over %s after %d s. If it is running, %s",
                   connection->peer, fs_ucx_worker.transports, CONNECTING_SECONDS, remedy());
            fs_ucx_connection_works(connection);
            return;
        }
    }
}

void fs_ucx_connection_failed(int peer, ucs_status_t status)
{
    const char *cause = ucx.ucs_status_string(status);
    if (fs_ucx_phase == FS_UCX_TRYING)
        fs_ucx_fail("cannot reach rank %d over %s (%s)", peer, fs_ucx_worker.transports, cause);
    if (fs_ucx_phase != FS_UCX_RUNNING)
        return;
    fs_sleep(LAUNCHER_DELAY);
    fs_die("lost rank %d, or cannot reach it over %s (%s). If it is running, %s", peer,
           fs_ucx_worker.transports, cause, remedy());
}

/* A peer may close a retired endpoint once it has both notices, and its own last one may be lost.
 */
static void on_failure(void *argument, ucp_ep_h endpoint, ucs_status_t status)
{
    struct fs_ucx_connection *connection = argument;
    if (endpoint != connection->retired || connection->said % 2 == 1)
        fs_ucx_connection_failed(connection->peer, status);
    else if (connection->heard < connection->said)
        connection->heard = connection->said;
}

/* UCX's shared-memory transports cannot report a failure, and are passed over if that is asked. */
static bool reports_failure(void) { return fs_ucx_worker.network != FS_SHARED_MEMORY; }

ucp_ep_h fs_ucx_connect(struct fs_ucx_connection *connection)
{
    if (connection->endpoint)
        return connection->endpoint;
    const int peer = connection->peer;
    fs_debug(WIRE, "connecting to peer %d", peer);
    ucp_ep_params_t parameters = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                  .address = fs_ucx_address(peer),
                                  .err_mode = UCP_ERR_HANDLING_MODE_PEER,
                                  .err_handler = {on_failure, connection}};
    if (reports_failure())
        parameters.field_mask |=
            UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    ucp_ep_h endpoint;
    const ucs_status_t status = ucx.ucp_ep_create(fs_ucx_worker.handle, &parameters, &endpoint);
    if (status != UCS_OK) {
        fs_ucx_connection_failed(peer, status);
        return NULL;
    }
    /* A peer without a thread may rightly take any time. */
    if (fs_settings.progress != FS_PROGRESS_NONE && !connection->holding &&
        !connection->unproven_since) {
        connection->unproven_since = fs_now();
        LIST_INSERT_HEAD(&unproven, connection, unproven_link);
    }
    TAILQ_INSERT_TAIL(&by_age, connection, open_link);
    fs_ucx_open_count++;
    return connection->endpoint = endpoint;
}

struct fs_ucx_connection *fs_ucx_rotate_open(void)
{
    struct fs_ucx_connection *oldest = TAILQ_FIRST(&by_age);
    TAILQ_REMOVE(&by_age, oldest, open_link);
    TAILQ_INSERT_TAIL(&by_age, oldest, open_link);
    return oldest;
}

void fs_ucx_retire_endpoint(struct fs_ucx_connection *connection)
{
    connection->retired = connection->endpoint;
    connection->endpoint = NULL;
    TAILQ_REMOVE(&by_age, connection, open_link);
    fs_ucx_open_count--;
}

/* This asks nothing of the peer. Returns what ucp_ep_close_nbx does. */
static void *start_to_close(ucp_ep_h endpoint)
{
    const ucp_request_param_t force = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                       .flags = UCP_EP_CLOSE_FLAG_FORCE};
    return ucx.ucp_ep_close_nbx(endpoint, &force);
}

void fs_ucx_close_retired(struct fs_ucx_connection *connection)
{
    void *request = start_to_close(connection->retired);
    connection->retired = NULL;
    if (UCS_PTR_IS_PTR(request))
        ucx.ucp_request_free(request);
}

/* This also ends the sends that are left after a failed trial. */
static void hang_up(ucp_ep_h endpoint)
{
    void *request = endpoint ? start_to_close(endpoint) : NULL;
    if (!UCS_PTR_IS_PTR(request))
        return;
    for (const int64_t deadline = fs_now() + FS_SECOND;
         ucx.ucp_request_check_status(request) == UCS_INPROGRESS && fs_now() < deadline;)
        ucx.ucp_worker_progress(fs_ucx_worker.handle);
    ucx.ucp_request_free(request);
}

void fs_ucx_connections_stop(void)
{
    fs_ucx_phase = FS_UCX_CLOSING;
    if (fs_ucx_worker.handle) {
        fs_ucx_intercept_log(true);
        for (int peer = 0; peer < fs_job.size; peer++) {
            if (connections[peer] && reports_failure()) {
                hang_up(connections[peer]->retired);
                hang_up(connections[peer]->endpoint);
            }
        }
        fs_ucx_worker_close();
        fs_ucx_intercept_log(false);
    }
    for (int peer = 0; peer < fs_job.size; peer++)
        free(connections[peer]);
    free((void *)connections);
    connections = NULL;
    LIST_INIT(&unproven);
    fs_ucx_addresses_forget();
}
