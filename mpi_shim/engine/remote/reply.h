/* The target's replies to a peer. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_REPLY_H
#define FARSIDE_ENGINE_REMOTE_REPLY_H

#include "mpi_shim/engine/remote/peer.h"

/* Adds an answer. The result is where its payload goes. */
char *fs_reply_add(struct fs_peer *peer, enum fs_wire_answer_kind kind, uint32_t value);
/* Has a result sent straight from the window's memory, if that is faster. The last of a batch waits
 * for the acknowledgement, and the caller must add nothing before it sends that. */
bool fs_reply_add_in_place(struct fs_peer *peer, const void *data, uint32_t bytes, bool is_last);
/* Takes back the last answer, given its payload. */
void fs_reply_retract(struct fs_peer *peer, const char *payload);
/* Sends the answers so far, if any, with the acknowledgement. */
void fs_reply_send(struct fs_peer *peer);

/* How long an origin waits before it is told why, for hang reports. */
int64_t fs_telling_gap(void);

#endif
