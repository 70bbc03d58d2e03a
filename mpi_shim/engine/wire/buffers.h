/* The buffers in which messages are built and sent. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_WIRE_BUFFERS_H
#define FARSIDE_ENGINE_WIRE_BUFFERS_H

#include "mpi_shim/runtime/cache_line.h"

#include <stdbool.h>
#include <stdint.h>

/* Each lane has its own buffers and its own order. Taking in a reply needs no buffer, so the reply
 * lane always drains, and a target that has run out of reply buffers always gets them back. */
enum fs_lane { FS_BATCHES, FS_REPLIES, FS_LANES };

struct fs_buffer {
    struct fs_buffer *next;
    enum fs_lane lane;
    int peer;
    int64_t used;
    /* The last `tail_bytes` of those that are used may still be in other memory, so that they need
     * no copy if the wire can send them from there. Such a buffer is to be sent without delay. */
    const void *tail;
    int64_t tail_bytes;
    uint64_t envelope[2]; /* the wire's own, for as long as it has the buffer */
    FS_CACHE_ALIGNED char data[];
};

/* A buffer with a tail has at most this many other bytes. */
enum { FS_LONGEST_HEAD = 128 };

/* The capacity of a buffer. */
extern int64_t fs_buffer_bytes;

/* Whether the lane is below its cap. Ask before starting on something that takes buffers. */
bool fs_buffer_is_available(enum fs_lane lane);
struct fs_buffer *fs_buffer_take(enum fs_lane lane, int peer);
/* For the wire, once it has sent a buffer. */
void fs_buffer_return(struct fs_buffer *buffer);
/* Frees them all. Every one must have been returned. */
void fs_buffers_free(void);

#endif
