/* The transport: fixed buffers over MPI point-to-point. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_CHANNEL_H
#define FARSIDE_ENGINE_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>

/* Lanes have their own buffers and receives. Taking a reply needs no buffer, so the reply lane
 * always drains, and a target that has run out of reply buffers always gets them back. */
enum fs_lane { FS_BATCHES, FS_REPLIES, FS_LANES };

struct fs_buffer {
    struct fs_buffer *next;
    enum fs_lane lane;
    int peer;
    int64_t used;
    bool arrived;
    _Alignas(64) char data[];
};

/* The capacity of a buffer, and the largest message that the library sends without a handshake. */
extern int64_t fs_buffer_bytes, fs_eager_bytes;

/* Results come in smaller messages, so that packing one overlaps the handshake of the last. */
static inline int64_t fs_result_bytes(void)
{
    return fs_buffer_bytes / 2 > fs_eager_bytes ? fs_buffer_bytes / 2 : fs_eager_bytes;
}

/* What has been handed to MPI, for the profile. */
extern struct fs_sent {
    int64_t messages, bytes;
} fs_channel_sent;

void fs_channel_start(void);
/* Nothing may be on its way here. */
void fs_channel_stop(void);

/* Notes what has completed. Returns whether anything has. */
bool fs_channel_test(void);

/* The lane's cap on buffers is kept by asking before starting on something that takes them. */
bool fs_channel_has_room(enum fs_lane lane);
struct fs_buffer *fs_channel_take(enum fs_lane lane, int peer);
void fs_channel_send(struct fs_buffer *buffer);

/* The lane's oldest message, if it has arrived. It stays the oldest until it is consumed. */
struct fs_buffer *fs_channel_arrival(enum fs_lane lane);
void fs_channel_consume(enum fs_lane lane);

/* A message in place, in the direction of the lane. Sets *done when the memory is free again. */
void fs_channel_bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done);
void fs_channel_bulk_receive(enum fs_lane lane, int peer, void *memory, int bytes, bool *done);

#endif
