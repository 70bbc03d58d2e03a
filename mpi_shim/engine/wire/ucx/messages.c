/* The wire on UCX's active messages: its sending side, and its operations. */
#include "mpi_shim/engine/wire/ucx/idle.h"
#include "mpi_shim/engine/wire/ucx/inbox.h"
#include "mpi_shim/engine/wire/ucx/ports.h"
#include "mpi_shim/engine/wire/ucx/rma.h"
#include "mpi_shim/engine/wire/ucx/set_up.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/layout.h"

#include <string.h>

_Static_assert(sizeof(struct fs_ucx_envelope) == sizeof((struct fs_buffer *)NULL)->envelope,
               "a buffer has room for the envelope");

static int unsent;
static bool has_advanced; /* since the last arming */

/* UCX has transports for EFA from 1.19 on, but an arrival on them wakes nobody. */
static bool drives(enum fs_fabric fabric) { return fabric == FS_NO_FABRIC; }

static struct fs_wire_sizes start(fs_deliver *deliver, int64_t most)
{
    fs_ucx_inbox_open(deliver);
    const int64_t buffer = fs_min(most, FS_UCX_MESSAGE_BYTES);
    /* A rendezvous is slower than eager messages with tails. On an adapter it would also register
     * both ends' memory each time. */
    return (struct fs_wire_sizes){buffer, buffer, INT64_MAX};
}

static void stop(void)
{
    fs_ucx_inbox_close();
    fs_ucx_connections_stop();
}

static bool progress(void)
{
    const bool any = ucx.ucp_worker_progress(fs_ucx_worker.handle) != 0;
    has_advanced |= any;
    if (unsent > 0)
        fs_ucx_connections_check();
    const bool taken = fs_ucx_inbox_offer();
    fs_ucx_idle_advance();
    return any || taken;
}

static struct fs_ucx_envelope next_envelope(const struct fs_ucx_connection *connection,
                                            enum fs_lane lane)
{
    return (struct fs_ucx_envelope){fs_job.cookie, fs_job.rank, lane, connection->lanes[lane].sent};
}

static void end_send(struct fs_buffer *buffer, ucs_status_t status)
{
    if (status != UCS_OK)
        fs_ucx_connection_failed(buffer->peer, status);
    fs_ucx_connection_works(fs_ucx_connection(buffer->peer));
    fs_buffer_return(buffer);
}

static void on_sent(void *request, ucs_status_t status, void *buffer)
{
    ucx.ucp_request_free(request);
    unsent--;
    fs_ucx_connection(((struct fs_buffer *)buffer)->peer)->unsent--;
    end_send(buffer, status);
}

static void send_buffer(struct fs_buffer *buffer)
{
    struct fs_ucx_connection *connection = fs_ucx_connection(buffer->peer);
    ucp_ep_h endpoint = fs_ucx_connect(connection);
    if (!endpoint) {
        fs_buffer_return(buffer);
        return;
    }
    const struct fs_ucx_envelope envelope = next_envelope(connection, buffer->lane);
    connection->lanes[buffer->lane].sent++;
    const ucp_request_param_t parameters = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                            UCP_OP_ATTR_FIELD_USER_DATA |
                                                            UCP_OP_ATTR_FIELD_FLAGS,
                                            .flags = UCP_AM_SEND_FLAG_EAGER,
                                            .cb.send = on_sent,
                                            .user_data = buffer};
    void *request = ucx.ucp_am_send_nbx(endpoint, FS_UCX_ACTIVE_MESSAGE,
                                        memcpy(buffer->envelope, &envelope, sizeof envelope),
                                        sizeof envelope, buffer->data, buffer->used, &parameters);
    if (!UCS_PTR_IS_PTR(request)) {
        end_send(buffer, UCS_PTR_STATUS(request));
        return;
    }
    unsent++;
    connection->unsent++;
}

/* The head follows the envelope in the active message's header. UCX refuses if the socket is full,
 * and then the network is what takes the time, so that the copy does no harm. */
static bool send_with_tail(const struct fs_buffer *buffer)
{
    struct fs_ucx_connection *connection = fs_ucx_connection(buffer->peer);
    if (!connection->endpoint)
        return false;
    struct {
        struct fs_ucx_envelope envelope;
        char head[FS_LONGEST_HEAD];
    } header = {.envelope = next_envelope(connection, buffer->lane)};
    const int64_t head_bytes = buffer->used - buffer->tail_bytes;
    memcpy(header.head, buffer->data, head_bytes);
    const ucp_request_param_t at_once = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS |
                                                         UCP_OP_ATTR_FLAG_FORCE_IMM_CMPL,
                                         .flags = UCP_AM_SEND_FLAG_EAGER};
    if (ucx.ucp_am_send_nbx(connection->endpoint, FS_UCX_ACTIVE_MESSAGE, &header,
                            sizeof header.envelope + head_bytes, buffer->tail, buffer->tail_bytes,
                            &at_once))
        return false;
    connection->lanes[buffer->lane].sent++;
    return true;
}

static int descriptor(void) { return fs_ucx_worker.descriptor; }

/* Verbs signals only what completes after a queue has been armed. So a message that came since the
 * last poll would wake nobody, and has to be looked for once more. */
static bool arm(void)
{
    /* Sockets need no arming. With only those, the system call serves to clear UCX's own signal,
     * which can wait until that has woken the thread for nothing. */
    const bool can_wait = has_advanced && fs_ucx_worker.has_only_sockets;
    has_advanced = false;
    if (can_wait)
        return true;
    return ucx.ucp_worker_arm(fs_ucx_worker.handle) == UCS_OK &&
           !(fs_ucx_worker.adapters && progress());
}

static bool has_backlog(void)
{
    return unsent > 0 || fs_ucx_inbox_is_busy() || fs_ucx_idle_has_unsent();
}

static void expect_hangups(void) { fs_ucx_phase = FS_UCX_CLOSING; }

const struct fs_wire fs_ucx_wire = {.name = "ucx",
                                    .setting = FS_WIRE_UCX,
                                    .title = "UCX",
                                    .bypasses_mpi = true,
                                    .why_missing = fs_ucx_why_missing,
                                    .drives = drives,
                                    .trial = fs_ucx_trial,
                                    .join = fs_ucx_join,
                                    .start = start,
                                    .stop = stop,
                                    .progress = progress,
                                    .send = send_buffer,
                                    .send_with_tail = send_with_tail,
                                    .expect_peers = fs_ucx_ports_open,
                                    .share_addresses = fs_ucx_share_addresses,
                                    .descriptor = descriptor,
                                    .arm = arm,
                                    .has_backlog = has_backlog,
                                    .expect_hangups = expect_hangups,
                                    .rdma = fs_ucx_rma};
