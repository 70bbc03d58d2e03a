/* The wire: whatever carries the engine's messages between processes. A wire moves bytes and knows
 * nothing of what they mean. To add one, write a struct fs_wire in this folder.
 *
 * Everything here is called under the stream lock, and nothing waits. */
#ifndef FARSIDE_ENGINE_WIRE_WIRE_H
#define FARSIDE_ENGINE_WIRE_WIRE_H

#include "mpi_shim/engine/wire/buffers.h"

/* Hands over a message that has arrived. The handler may change its bytes, and may send. If it
 * returns false the message cannot be taken yet, and the wire must offer it again before any later
 * one of that peer and lane. */
typedef bool fs_deliver(enum fs_lane lane, int peer, char *message, int64_t bytes);

struct fs_wire {
    const char *name;
    /* Returns the size of the largest message that goes without a handshake. */
    int64_t (*start)(fs_deliver *deliver);
    /* Nothing may be on its way here. */
    void (*stop)(void);
    /* Delivers what has arrived, and notes what has been sent. Returns whether anything happened.
     */
    bool (*progress)(void);
    /* Messages of one lane reach their peer in the order of sending. */
    void (*send)(struct fs_buffer *buffer);
    /* A message straight between the two ends' memory, in the direction of the lane. A peer and
     * lane have one at a time. Sets *done when the memory is free again. */
    void (*bulk_send)(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done);
    void (*bulk_receive)(enum fs_lane lane, int peer, void *memory, int bytes, bool *done);
};

extern const struct fs_wire fs_mpi_wire;

/* The one in use, and what its `start` returned if that is less than a buffer. */
extern const struct fs_wire *fs_wire;
extern int64_t fs_eager_bytes;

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
} fs_wire_sent;

#endif
