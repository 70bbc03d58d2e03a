/* The origin's side of replies: results, grants and acknowledgements. Called under the stream
 * lock. */
#ifndef FARSIDE_ENGINE_REMOTE_FETCH_H
#define FARSIDE_ENGINE_REMOTE_FETCH_H

#include "mpi_shim/engine/remote/peer.h"

/* A thread that waits for a lock, on its peer's list until the grant comes. */
struct fs_lock_wait {
    LIST_ENTRY(fs_lock_wait) link;
    uint32_t token;
    _Atomic enum { FS_LOCK_WAITING, FS_LOCK_GRANTED, FS_LOCK_GRANTED_LATE } state;
    /* For hang reports. The view is empty until the target sends one. */
    struct fs_resource name;
    enum fs_lock_mode mode;
    struct fs_lock_view view;
};

/* Notes where the results of a transfer go. `arrival` may be null. */
void fs_fetch_expect(struct fs_peer *peer, const struct fs_transfer *transfer, fs_ticket ticket,
                     struct fs_arrival *arrival);
/* The oldest transfer that lacks results, or FS_LATEST. */
fs_ticket fs_fetch_oldest(const struct fs_peer *peer);

/* False if the reply is malformed. */
bool fs_fetch_take_reply(struct fs_peer *peer, const struct fs_message *message);

#endif
