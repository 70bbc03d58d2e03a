/* A message that is next in its lane is delivered from UCX's own buffer, inside UCX's callback. Any
 * other is copied and held; the senders' credits bound how much that is. */
#include "mpi_shim/engine/wire/ucx/inbox.h"

#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>

struct fs_ucx_arrival {
    struct fs_ucx_arrival *next;
    uint32_t sequence;
    struct fs_message message;
    char data[];
};

static fs_deliver *deliver;
static LIST_HEAD(, fs_ucx_connection) holding;

static bool precedes(uint32_t sequence, uint32_t other) { return (int32_t)(sequence - other) < 0; }

static void hold(struct fs_ucx_connection *connection, struct fs_ucx_lane *lane,
                 struct fs_ucx_arrival *arrival)
{
    struct fs_ucx_arrival **link = &lane->held;
    if (lane->held && precedes(lane->last_held->sequence, arrival->sequence))
        link = &lane->last_held->next;
    while (*link && precedes((*link)->sequence, arrival->sequence))
        link = &(*link)->next;
    arrival->next = *link;
    *link = arrival;
    if (!arrival->next)
        lane->last_held = arrival;
    if (!connection->holding)
        LIST_INSERT_HEAD(&holding, connection, holding_link);
    connection->holding = true;
}

static ucs_status_t arrive(void *unused, const void *header, size_t header_bytes, void *data,
                           size_t bytes, const ucp_am_recv_param_t *parameters)
{
    (void)unused;
    struct fs_ucx_envelope envelope;
    if (!deliver || (parameters->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) ||
        !fs_ucx_read_envelope(header, header_bytes, &envelope)) {
        fs_debug(WIRE, "dropping a message of %zu bytes that is not this job's", bytes);
        return UCS_OK;
    }
    struct fs_ucx_connection *connection = fs_ucx_connection(envelope.peer);
    struct fs_ucx_lane *lane = &connection->lanes[envelope.lane];
    struct fs_message message = {(const char *)header + sizeof envelope,
                                 (int64_t)(header_bytes - sizeof envelope), data, (int64_t)bytes};
    /* Delivering may send a reply, and no endpoint for that can be made in here. */
    if (envelope.sequence == lane->taken && connection->endpoint &&
        deliver(envelope.lane, envelope.peer, &message)) {
        lane->taken++;
        return UCS_OK;
    }
    struct fs_ucx_arrival *arrival =
        fs_realloc(NULL, 1, sizeof *arrival + fs_message_bytes(&message));
    arrival->sequence = envelope.sequence;
    arrival->message = fs_message_copy(&message, arrival->data);
    hold(connection, lane, arrival);
    return UCS_OK;
}

void fs_ucx_inbox_open(fs_deliver *handler)
{
    deliver = handler;
    fs_ucx_worker_listen(FS_UCX_ACTIVE_MESSAGE, arrive);
}

void fs_ucx_inbox_close(void)
{
    deliver = NULL;
    for (struct fs_ucx_connection *connection; (connection = LIST_FIRST(&holding));) {
        for (struct fs_ucx_lane *lane = connection->lanes; lane < connection->lanes + FS_LANES;
             lane++)
            for (struct fs_ucx_arrival *arrival; (arrival = lane->held); free(arrival))
                lane->held = arrival->next;
        LIST_REMOVE(connection, holding_link);
    }
}

static bool offer_lane(struct fs_ucx_connection *connection, enum fs_lane which)
{
    struct fs_ucx_lane *lane = &connection->lanes[which];
    const uint32_t before = lane->taken;
    for (struct fs_ucx_arrival *arrival; (arrival = lane->held) && arrival->sequence == lane->taken;
         free(arrival)) {
        if (!deliver(which, connection->peer, &arrival->message))
            break;
        lane->taken++;
        lane->held = arrival->next;
    }
    return lane->taken != before;
}

bool fs_ucx_inbox_offer(void)
{
    bool any = false;
    for (struct fs_ucx_connection *connection = LIST_FIRST(&holding), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, holding_link);
        fs_ucx_connect(connection);
        any |= offer_lane(connection, FS_REPLIES);
        any |= offer_lane(connection, FS_BATCHES);
        connection->holding =
            connection->lanes[FS_REPLIES].held || connection->lanes[FS_BATCHES].held;
        if (!connection->holding)
            LIST_REMOVE(connection, holding_link);
    }
    return any;
}

bool fs_ucx_inbox_is_busy(void) { return !LIST_EMPTY(&holding); }
