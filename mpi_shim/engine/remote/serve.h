/* The target's side of a stream. Nothing here waits. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_SERVE_H
#define FARSIDE_ENGINE_REMOTE_SERVE_H

#include "mpi_shim/engine/remote/peer.h"

/* Whether the peer's next batch can be served now. */
bool fs_serve_is_ready(const struct fs_peer *peer);
/* Applies a batch and replies. False if it is malformed, or a check in it fails. Whatever it holds,
 * nothing outside a window is touched. */
bool fs_serve_batch(struct fs_peer *peer, const struct fs_message *message);
/* Answers for bulk messages that have ended and locks that have come free. Returns whether there
 * were any. */
bool fs_serve_deferred(void);
/* Whether there are such answers still to come. */
bool fs_serve_has_deferred(void);
void fs_serve_stop(void);

#endif
