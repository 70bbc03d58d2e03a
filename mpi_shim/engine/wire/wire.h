/* The wire: whatever carries the engine's messages between processes. A wire moves bytes and knows
 * nothing of what they mean. To add one, write a struct fs_wire in this folder.
 *
 * Everything here is called under the stream lock, and nothing waits. */
#ifndef FARSIDE_ENGINE_WIRE_WIRE_H
#define FARSIDE_ENGINE_WIRE_WIRE_H

#include "mpi_shim/engine/wire/buffers.h"
#include "mpi_shim/engine/wire/rdma.h"

/* Hands over a message that has arrived, at any alignment. The handler may send. If it returns
 * false the message cannot be taken yet, and the wire must offer it again before any later one of
 * that peer and lane. */
typedef bool fs_deliver(enum fs_lane lane, int peer, const char *message, int64_t bytes);

/* The sizes that suit a wire, in bytes. All ranks must have the same. */
struct fs_wire_sizes {
    int64_t buffer; /* the largest message */
    int64_t eager;  /* the largest that goes without a handshake */
    int64_t bulk;   /* the shortest contiguous transfer that is worth a bulk message */
};

struct fs_wire {
    const char *name;
    /* `most` is the largest buffer that the settings allow. */
    struct fs_wire_sizes (*start)(fs_deliver *deliver, int64_t most);
    /* Nothing may be on its way here. */
    void (*stop)(void);
    /* Delivers what has arrived, and notes what has been sent. Returns whether anything happened.
     */
    bool (*progress)(void);
    /* Messages of one lane reach their peer in the order of sending. */
    void (*send)(struct fs_buffer *buffer);
    /* A message straight between the two ends' memory, in the direction of the lane. A peer and
     * lane have one at a time, and its receive is posted before it is next in the lane. Sets *done
     * when the memory is free again. */
    void (*bulk_send)(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done);
    void (*bulk_receive)(enum fs_lane lane, int peer, void *memory, int bytes, bool *done);

    /* The rest is null on a wire that calls MPI. */

    /* After `arm` has returned true, the descriptor becomes readable when something arrives. It may
     * deliver, and then returns false. */
    int (*descriptor)(void);
    bool (*arm)(void);
    /* Whether something is unsent or undelivered, which may need `progress` without an arrival. */
    bool (*has_backlog)(void);
    /* From now on a peer that hangs up has finished, and has not died. */
    void (*expect_hangups)(void);
    /* Null where no adapter offers them. */
    const struct fs_rdma_ops *(*rdma)(void);
};

extern const struct fs_wire fs_mpi_wire;

/* The one in use, with its sizes. The largest message is fs_buffer_bytes. */
extern const struct fs_wire *fs_wire;
extern int64_t fs_eager_bytes, fs_bulk_bytes;

/* Results come in smaller messages, so that packing one overlaps the handshake of the last. */
static inline int64_t fs_result_bytes(void)
{
    return fs_buffer_bytes / 2 > fs_eager_bytes ? fs_buffer_bytes / 2 : fs_eager_bytes;
}

void fs_wire_start(const struct fs_wire *wire, fs_deliver *deliver);
void fs_wire_stop(void);

/* These two also count what they send. */
void fs_wire_send(struct fs_buffer *buffer);
void fs_wire_bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done);

extern struct fs_wire_totals {
    int64_t messages, bytes;
    int64_t rdma_transfers, rdma_bytes;
} fs_wire_sent;

#endif
