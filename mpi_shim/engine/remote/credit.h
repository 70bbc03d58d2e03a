/* Flow control: how much an origin may have on its way to a target. Called under the stream lock.
 *
 * A target's inbox is divided equally among the job's ranks. In a large job that share is small, so
 * an origin whose batch is full asks for a loan, which the target gives while it has some left. An
 * origin that gets none goes on at its share, so nobody ever waits for a loan. */
#ifndef FARSIDE_ENGINE_REMOTE_CREDIT_H
#define FARSIDE_ENGINE_REMOTE_CREDIT_H

#include "mpi_shim/engine/remote/peer.h"

void fs_credit_start(int ranks);

/* The bytes that the next batch to this peer may have; 0 until more is acknowledged. */
int64_t fs_credit_room(const struct fs_peer *peer);
/* Charges the open batch, and returns its header. `is_full` promises that another will follow. */
struct fs_wire_header fs_credit_charge(struct fs_peer *peer, bool is_full, bool wants_reply);
/* For the header of each reply. */
void fs_credit_acknowledge(struct fs_peer *peer, struct fs_wire_header reply);

/* The target's side, for the header of each batch. Returns whether the peer now has a loan. */
bool fs_credit_lend(struct fs_peer *peer, bool is_wanted);

#endif
