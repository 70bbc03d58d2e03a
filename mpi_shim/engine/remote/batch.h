/* Filling and sending a peer's batches, within its credit. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_BATCH_H
#define FARSIDE_ENGINE_REMOTE_BATCH_H

#include "mpi_shim/engine/memory/lines.h"
#include "mpi_shim/engine/remote/peer.h"
#include "strided/cursor.h"

/* A transfer, or a record with no strip, on its way into batches. */
struct fs_encoder {
    struct fs_wire_record record; /* all but the strip */
    struct fs_cursor target, source;
    bool has_source;
    /* A get may guess its result from the cache. Then `source` walks the result. */
    bool guesses;
    struct fs_line_name line;
    fs_kernel *pack;
    union {
        char operand[FS_LARGEST_ELEMENT];
        struct fs_wire_check check;
    };
    int64_t limit; /* the size of message that suits it */
};

/* Adds one run's bytes, and returns their record for the caller to fill in. Null unless a batch is
 * open, and stays an eager message. */
struct fs_wire_record *fs_batch_append_run(struct fs_peer *peer, const void *source, int64_t bytes);

/* These return false for want of credit or a buffer, and can be called again to go on. */
bool fs_batch_add_strips(struct fs_peer *peer, struct fs_encoder *encoder);
/* `check` is read only for a record of that kind. */
bool fs_batch_add_record(struct fs_peer *peer, const struct fs_wire_record *record,
                         const struct fs_wire_check *check);
/* Sends the open batch, or an empty one if there is none. */
bool fs_batch_send(struct fs_peer *peer, bool wants_reply);

#endif
