/* The wire format. Both ends run the same build on the same architecture, so fields are in host
 * order. Every part starts on a multiple of 8 bytes from the start of its message.
 *
 * A batch, from origin to target, is a header and then records. A reply is a header and then
 * answers. A record stands alone: it names one strip of one window, and the target keeps nothing
 * of it but the outcome of a lock. */
#ifndef FARSIDE_ENGINE_REMOTE_FORMAT_H
#define FARSIDE_ENGINE_REMOTE_FORMAT_H

#include "mpi_shim/engine/sync/control.h"
#include "mpi_shim/engine/wire/message.h"
#include "strided/hash.h"

/* A batch gives its origin's running totals. A reply repeats those of the last batch that has been
 * applied in full, which acknowledges it and all before it. */
struct fs_wire_header {
    int64_t ticket; /* the last transfer that ends in or before this batch */
    int64_t charge; /* the credit used so far */
    int32_t wants_reply;
    int32_t loan; /* a batch asks for one or keeps it, and a reply gives it; see credit.h */
};

enum fs_wire_kind {
    /* 0 to FS_ACTIONS - 1 are the transfers of enum fs_action. */

    /* `run` contiguous bytes that travel in a message of their own, straight between the two
     * ends' memory. Always the last record of its batch. */
    FS_WIRE_BULK_PUT = FS_ACTIONS,
    FS_WIRE_BULK_GET,
    FS_WIRE_LOCK,   /* `op` is the mode, and `run` a token for the grant to repeat */
    FS_WIRE_UNLOCK, /* `op` is the mode */
    FS_WIRE_SIGNAL, /* `run` is the counter */
    /* Asks for the RDMA key of the memory at `offset`. `run` is the origin's name for the window.
     */
    FS_WIRE_KEY_REQUEST,
    FS_WIRE_REVOKE, /* the key of the sender's memory at `offset` is to be dropped */
    /* A struct fs_wire_check follows. The sender has read that strip from its cache. */
    FS_WIRE_CHECK,
    /* The rest of the stream waits for an epoch to be opened. Always the first record of its batch.
     * `op` is an enum fs_gate. */
    FS_WIRE_GATE,
    /* Asks whether that gate is open, and holds nothing. `count` is a token, which FS_WIRE_GRANT
     * repeats if it is, and FS_WIRE_LATE_GRANT if it is not. */
    FS_WIRE_GATE_QUERY,
};

enum fs_gate {
    FS_GATE_FENCE, /* opens once the target has passed the fence whose number is `run` */
    FS_GATE_POST,  /* opens for a post of the target's to the rank `run`, and uses that up */
};

enum {
    FS_WIRE_STRIDED = 1, /* a 64-bit stride follows the record */
    FS_WIRE_INDEXED = 2, /* `count` 64-bit offsets follow it, to be added to `offset` */
    FS_WIRE_GUARDED = 4, /* to be skipped if the last lock was not granted at once */
    FS_WIRE_GUESSED = 8, /* a hash follows; a result that has that hash is not to be sent */
    /* The upper four bits are the origin's floating-point mode. */
    FS_WIRE_FP_SHIFT = 4,
};

/* After the stride or the index come the operand of FS_COMPARE_SWAP, and the source's bytes. */
struct fs_wire_record {
    uint8_t kind, op, element, flags;
    uint32_t window_id; /* the target's name for the window */
    int64_t offset;     /* from the window's base */
    uint32_t run, count;
};

struct fs_wire_check {
    int64_t stride;
    struct fs_hash hash;
};

enum fs_wire_answer_kind {
    /* Results are one stream of bytes, in the order in which they were asked for. */
    FS_WIRE_DATA,       /* the next `value` bytes of it follow */
    FS_WIRE_NO_DATA,    /* the next `value` bytes of it were skipped, refused or guessed right */
    FS_WIRE_GRANT,      /* `value` is the token; the guarded records were applied */
    FS_WIRE_LATE_GRANT, /* they were skipped */
    FS_WIRE_FAULT,      /* the window whose id is `value` lacks the 64-bit address that follows */
    FS_WIRE_DETACHED,   /* the same, but it had that address until lately */
    FS_WIRE_KEY,        /* `value` bytes follow: a struct fs_wire_range, then any packed key */
    FS_WIRE_HOLDERS, /* a struct fs_lock_view follows, for the queued request whose token is `value`
                      */
    FS_WIRE_HELD, /* `value` says whether the stream is held at a gate, once that has taken long */
};

/* The offsets that a key covers, or for which there is none. */
struct fs_wire_range {
    int64_t start, end;
    int64_t base; /* the target's address of offset 0 */
};

struct fs_wire_answer {
    uint32_t kind, value;
};

static inline int64_t fs_wire_padded(int64_t bytes) { return (bytes + 7) & ~INT64_C(7); }

/* Takes the next part off a message. Null if the message is shorter. */
static inline const void *fs_wire_take(struct fs_message *message, int64_t bytes)
{
    return fs_message_take(message, fs_wire_padded(bytes));
}

/* A message may lie at any alignment, so its fields are copied out. */
static inline bool fs_wire_take_copy(struct fs_message *message, void *copy, int64_t bytes)
{
    const void *part = fs_wire_take(message, bytes);
    return part && memcpy(copy, part, bytes);
}

/* With its payload. */
static inline int64_t fs_wire_answer_bytes(const struct fs_wire_answer *answer)
{
    const bool sized = answer->kind == FS_WIRE_DATA || answer->kind == FS_WIRE_KEY;
    const bool is_fault = answer->kind == FS_WIRE_FAULT || answer->kind == FS_WIRE_DETACHED;
    const int64_t payload = sized                             ? fs_wire_padded(answer->value)
                            : is_fault                        ? (int64_t)sizeof(int64_t)
                            : answer->kind == FS_WIRE_HOLDERS ? (int64_t)sizeof(struct fs_lock_view)
                                                              : 0;
    return (int64_t)sizeof *answer + payload;
}

#endif
