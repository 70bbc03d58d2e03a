/* What is the same for every wire: starting it, and counting and logging what it sends. */
#include "mpi_shim/engine/wire/wire.h"

#include "mpi_shim/runtime/lock_order.h"
#include "mpi_shim/runtime/log.h"
#include "strided/layout.h"

#include <inttypes.h>

const struct fs_wire *fs_wire;
const struct fs_rdma_ops *fs_rdma;
int64_t fs_eager_bytes, fs_bulk_bytes;
struct fs_wire_totals fs_wire_sent;

void fs_wire_start(const struct fs_wire *wire, fs_deliver *deliver)
{
    fs_wire = wire;
    const struct fs_wire_sizes sizes = wire->start(deliver, fs_settings.buffer_size & ~INT64_C(7));
    fs_buffer_bytes = sizes.buffer;
    fs_eager_bytes = fs_min(sizes.buffer, sizes.eager);
    fs_bulk_bytes = sizes.bulk;
    fs_rdma = wire->rdma ? wire->rdma() : NULL;
    fs_info(WIRE, "started %s, with buffers of %" PRId64 " bytes and eager messages of %" PRId64,
            wire->title, fs_buffer_bytes, fs_eager_bytes);
}

void fs_wire_stop(void)
{
    if (fs_wire)
        fs_wire->stop();
    fs_buffers_free();
    fs_wire = NULL;
    fs_rdma = NULL;
}

static void count(enum fs_lane lane, int peer, int64_t bytes)
{
    fs_assert(fs_lock_is_held(FS_STREAM_LOCK));
    fs_trace(WIRE, "sending %" PRId64 " bytes to peer %d in lane %d", bytes, peer, (int)lane);
    fs_wire_sent.messages++;
    fs_wire_sent.bytes += bytes;
}

void fs_wire_send(struct fs_buffer *buffer)
{
    fs_assert(buffer->used <= fs_buffer_bytes);
    count(buffer->lane, buffer->peer, buffer->used);
    if (buffer->tail && fs_wire->send_with_tail(buffer)) {
        fs_buffer_return(buffer);
        return;
    }
    if (buffer->tail)
        memcpy(buffer->data + buffer->used - buffer->tail_bytes, buffer->tail, buffer->tail_bytes);
    fs_wire->send(buffer);
}

void fs_wire_bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done)
{
    count(lane, peer, bytes);
    fs_wire->bulk_send(lane, peer, memory, bytes, done);
}
