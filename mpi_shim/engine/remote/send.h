/* The origin's side of a stream: getting transfers and records into batches, in order, without
 * ever waiting. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_SEND_H
#define FARSIDE_ENGINE_REMOTE_SEND_H

#include "mpi_shim/engine/remote/peer.h"

/* These return whether the caller's memory is already free again. */
bool fs_send_transfer(struct fs_peer *peer, struct fs_window *window,
                      const struct fs_transfer *transfer, fs_ticket ticket, unsigned ways,
                      int flags);
bool fs_send_record(struct fs_peer *peer, const struct fs_wire_record *record, fs_ticket ticket);
/* As fs_stream_guess and fs_stream_check. */
void fs_send_guess(struct fs_peer *peer, const struct fs_window *window,
                   const struct fs_transfer *get, fs_ticket ticket, struct fs_arrival *arrival);
void fs_send_check(struct fs_peer *peer, struct fs_wire_record record, struct fs_wire_check check,
                   fs_ticket ticket);

/* Does what can now be done for one peer, or for all. Returns whether the queues moved. */
bool fs_send_advance(struct fs_peer *peer);
bool fs_send_advance_all(void);

/* Whether nothing is queued, and no batch is open. */
bool fs_send_is_idle(void);
/* The oldest transfer that is queued or that the adapter is carrying, or FS_LATEST. */
fs_ticket fs_send_oldest(const struct fs_peer *peer);

#endif
