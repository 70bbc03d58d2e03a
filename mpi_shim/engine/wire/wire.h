/* The wire: whatever carries the engine's messages between processes. A wire moves bytes and knows
 * nothing of what they mean. To add one, write a struct fs_wire in a folder of its own, and list it
 * in choice.c. */
#ifndef FARSIDE_ENGINE_WIRE_WIRE_H
#define FARSIDE_ENGINE_WIRE_WIRE_H

#include "mpi_shim/engine/wire/buffers.h"
#include "mpi_shim/engine/wire/message.h"
#include "mpi_shim/engine/wire/rdma.h"
#include "mpi_shim/runtime/topology.h"

#include <mpi.h>

/* Hands over a message that has arrived. The handler may send. If it returns
 * false the message cannot be taken yet, and the wire must offer it again before any later one of
 * that peer and lane. */
typedef bool fs_deliver(enum fs_lane lane, int peer, const struct fs_message *message);

/* The sizes that suit a wire, in bytes. All ranks must have the same. */
struct fs_wire_sizes {
    int64_t buffer; /* the largest message */
    int64_t eager;  /* the largest that goes without a handshake */
    int64_t bulk;   /* the shortest contiguous transfer that is worth a bulk message */
};

/* What a wire can be asked to run over. */
enum fs_network { FS_ANY_NETWORK, FS_SHARED_MEMORY, FS_ADAPTERS, FS_TCP };

/* What a wire tells the user about itself, once its trial has passed. */
struct fs_wire_report {
    char name[144];   /* with the transports and devices in use */
    char library[32]; /* what the wire is built on, with the version in use */
    char ports[96];   /* whom its TCP ports admit; empty if it has none */
    char rdma[256];   /* which transfers go by remote reads and writes, or why none do */
};

/* Collective. Maps the same new memory in every member, or returns null in all. munmap frees it. */
typedef void *fs_share_memory(MPI_Comm comm, int64_t bytes, int64_t alignment);

struct fs_wire {
    const char *name;  /* as FARSIDE_WIRE spells it */
    int setting;       /* the value of FARSIDE_WIRE that demands it */
    const char *title; /* for use in a sentence */
    /* The wire never calls MPI once it runs. So it needs no MPI_THREAD_MULTIPLE for the progress
     * thread, and polling it does not advance the program's own messages. */
    bool bypasses_mpi;

    /* Setting up. These are all null on a wire that works wherever MPI does. */

    /* The first two are also asked before MPI has started, so they go by what this process can see
     * and load nothing. Returns why the wire is not installed, or null if it is. */
    const char *(*why_missing)(void);
    bool (*drives)(enum fs_fabric fabric);
    /* Collective over the job. Opens the wire and proves it, with the help of probe.h. Returns
     * null, or on every rank the same reason why it failed; it has then closed the wire again. */
    const char *(*trial)(enum fs_network network, struct fs_wire_report *report);
    /* Takes the place of the trial in a job on one node and in one set of namespaces, which may
     * never need a wire. Opens it on the members of `comm` alone, or ends the job. It is collective
     * over those members, and takes the stream lock through `lock` and `unlock`. */
    void (*join)(MPI_Comm comm, void (*lock)(void), void (*unlock)(void));

    /* Moving messages. From here on everything is called under the stream lock, and nothing
     * waits. */

    /* `most` is the largest buffer that the settings allow. */
    struct fs_wire_sizes (*start)(fs_deliver *deliver, int64_t most);
    /* Nothing may be on its way here. */
    void (*stop)(void);
    /* Delivers what has arrived, and notes what has been sent. Returns whether anything happened.
     */
    bool (*progress)(void);
    /* Messages of one lane reach their peer in the order of sending. */
    void (*send)(struct fs_buffer *buffer);
    /* Sends a buffer and its tail, if it is done with both when it returns. May be null. */
    bool (*send_with_tail)(const struct fs_buffer *buffer);
    /* A message straight between the two ends' memory, in the direction of the lane. A peer and
     * lane have one at a time, which waits for its receive to be posted. Sets *done
     * when the memory is free again. These are null if no size is worth it. */
    void (*bulk_send)(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done);
    void (*bulk_receive)(enum fs_lane lane, int peer, void *memory, int bytes, bool *done);

    /* These two are null on a wire that has no connections of its own. */

    /* Comes before each window is created. Until the first, no peer has a reason to connect. */
    void (*expect_peers)(void);
    /* Collective over the node, once, before the wire is started and without the stream lock. Moves
     * the peers' addresses into memory that the node's ranks share. */
    void (*share_addresses)(fs_share_memory *share);

    /* Waking a thread that sleeps. These are null on a wire that has to be polled. */

    /* After `arm` has returned true, the descriptor becomes readable when something arrives. It may
     * deliver, and then returns false. */
    int (*descriptor)(void);
    bool (*arm)(void);

    /* These two are needed by a wire that wakes a thread or has connections of its own. */

    /* Whether something is unsent or undelivered, which may need `progress` without an arrival. */
    bool (*has_backlog)(void);
    /* From now on a peer that hangs up has finished, and has not died. */
    void (*expect_hangups)(void);

    /* Carrying RDMA. This is null, or returns null, where no adapter offers it. */
    const struct fs_rdma_ops *(*rdma)(void);
};

/* The one that has been started, or null; and its sizes. The largest message is fs_buffer_bytes. */
extern const struct fs_wire *fs_wire;
extern int64_t fs_eager_bytes, fs_bulk_bytes;

/* Results come in smaller messages, so that packing one overlaps the handshake of the last. */
static inline int64_t fs_result_bytes(void)
{
    return fs_buffer_bytes / 2 > fs_eager_bytes ? fs_buffer_bytes / 2 : fs_eager_bytes;
}

void fs_wire_start(const struct fs_wire *wire, fs_deliver *deliver);
/* Does nothing if no wire has been started. */
void fs_wire_stop(void);

/* Whether the bytes that end a buffer had better be its tail than be copied into it. */
static inline bool fs_suits_tail(int64_t head_bytes, int64_t bytes)
{
    enum { SHORTEST_TAIL = 4 << 10 };
    return bytes >= SHORTEST_TAIL && bytes % 8 == 0 && head_bytes <= FS_LONGEST_HEAD &&
           fs_wire->send_with_tail;
}

/* A tail ends its message, which costs nothing if it is this long. */
static inline bool fs_fills_message(int64_t bytes) { return 2 * bytes > fs_buffer_bytes; }

/* These two also count what they send. */
void fs_wire_send(struct fs_buffer *buffer);
void fs_wire_bulk_send(enum fs_lane lane, int peer, const void *memory, int bytes, bool *done);

extern struct fs_wire_totals {
    int64_t messages, bytes;
    int64_t rdma_transfers, rdma_bytes;
} fs_wire_sent;

#endif
