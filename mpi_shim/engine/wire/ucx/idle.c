/* UCX takes a socket that closes for a failure, and may then lose what it had not read. So the two
 * ends close an endpoint together, and each sends the other two notices on it:
 *
 *   1. "My last message on this endpoint has left." The endpoint is then retired, and later
 *      messages take a new one. Either end may begin, and the other follows.
 *   2. "I have your first notice, and all that you sent before it has arrived."
 *
 * An end closes the endpoint once it has sent and heard the second. Notices are numbered on from
 * one endpoint to the next, so a later one implies those before it. The lanes' own numbers keep
 * messages in order across endpoints. */
#include "mpi_shim/engine/wire/ucx/idle.h"

#include "mpi_shim/engine/wire/ucx/connection.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/settings.h"

#include <sys/resource.h>

/* A connection may take a socket on each of two interfaces. That leaves half of the descriptors to
 * the program, to MPI, and to connections that are busy. */
enum { DESCRIPTORS_FOR_A_CONNECTION = 4 };
/* A poll gives up the search for idle connections after this many busy ones. */
enum { MOST_BUSY = 8 };
/* UCX pairs up only the first 65,535 endpoints between two workers, so the last one is kept. */
enum { LAST_NOTICE = 2 * 65000 };

static int64_t most_open;
static int unsent;
static LIST_HEAD(, fs_ucx_connection) closing;

static void start_closing(struct fs_ucx_connection *connection)
{
    if (!connection->is_closing)
        LIST_INSERT_HEAD(&closing, connection, closing_link);
    connection->is_closing = true;
}

static ucs_status_t hear(void *unused, const void *header, size_t header_bytes, void *data,
                         size_t bytes, const ucp_am_recv_param_t *parameters)
{
    (void)unused, (void)data, (void)bytes, (void)parameters;
    struct fs_ucx_envelope notice;
    if (!fs_ucx_read_envelope(header, header_bytes, &notice))
        return UCS_OK;
    struct fs_ucx_connection *connection = fs_ucx_connection(notice.peer);
    if (notice.sequence > connection->heard) {
        connection->heard = notice.sequence;
        start_closing(connection);
    }
    return UCS_OK;
}

/* RDMA keys belong to an endpoint, and only TCP's endpoints cost descriptors. */
void fs_ucx_idle_start(void)
{
    LIST_INIT(&closing);
    unsent = 0;
    most_open = INT64_MAX;
    if (fs_ucx_worker.network != FS_TCP || fs_ucx_worker.has_rma)
        return;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    most_open = fs_clamp(fs_settings.idle_peers, 1,
                         (int64_t)(limit.rlim_max / DESCRIPTORS_FOR_A_CONNECTION));
    fs_ucx_worker_listen(FS_UCX_NOTICE, hear);
}

static void end_notice(struct fs_ucx_connection *connection, ucs_status_t status)
{
    connection->unsent--;
    unsent--;
    if (status != UCS_OK)
        fs_ucx_connection_failed(connection->peer, status);
    fs_ucx_connection_works(connection);
}

static void on_sent(void *request, ucs_status_t status, void *connection)
{
    ucx.ucp_request_free(request);
    end_notice(connection, status);
}

static void send_notice(struct fs_ucx_connection *connection)
{
    connection->notice =
        (struct fs_ucx_envelope){fs_job.cookie, fs_job.rank, .sequence = ++connection->said};
    const ucp_request_param_t parameters = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                            UCP_OP_ATTR_FIELD_USER_DATA,
                                            .cb.send = on_sent,
                                            .user_data = connection};
    connection->unsent++;
    unsent++;
    void *request = ucx.ucp_am_send_nbx(connection->retired, FS_UCX_NOTICE, &connection->notice,
                                        sizeof connection->notice, NULL, 0, &parameters);
    if (!UCS_PTR_IS_PTR(request))
        end_notice(connection, UCS_PTR_STATUS(request));
}

static void retire(struct fs_ucx_connection *connection)
{
    fs_ucx_retire_endpoint(connection);
    start_closing(connection);
    send_notice(connection);
}

/* Takes the next step in closing. Returns false if there is none to take yet. */
static bool step(struct fs_ucx_connection *connection)
{
    if (!connection->is_closing || connection->unsent > 0 || connection->heard < connection->said)
        return false;
    if (connection->said % 2 == 1) {
        send_notice(connection);
    } else if (connection->retired) {
        fs_ucx_close_retired(connection);
        fs_debug(WIRE, "closed an idle connection to peer %d", connection->peer);
    } else if (connection->heard > connection->said && fs_ucx_connect(connection)) {
        retire(connection);
    } else {
        LIST_REMOVE(connection, closing_link);
        connection->is_closing = false;
    }
    return true;
}

/* The oldest goes first, however much it is used, so that messages need no bookkeeping. That costs
 * a peer one reconnection for every `most_open` new connections. */
static void retire_oldest(void)
{
    for (int busy = 0; busy < MOST_BUSY && fs_ucx_open_count > most_open;) {
        struct fs_ucx_connection *connection = fs_ucx_rotate_open();
        if (connection->unsent > 0 || connection->holding || connection->is_closing ||
            connection->said >= LAST_NOTICE)
            busy++;
        else
            retire(connection);
    }
}

void fs_ucx_idle_advance(void)
{
    if (fs_ucx_phase != FS_UCX_RUNNING)
        return;
    for (struct fs_ucx_connection *connection = LIST_FIRST(&closing), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, closing_link);
        /* UCX pairs endpoints in the order of their making, and makes one by itself if the peer's
         * next needs that. So the one that a notice is about must be made without delay. */
        if (connection->heard > connection->said + connection->said % 2)
            fs_ucx_connect(connection);
        while (step(connection))
            continue;
    }
    retire_oldest();
}

bool fs_ucx_idle_has_unsent(void) { return unsent > 0; }
