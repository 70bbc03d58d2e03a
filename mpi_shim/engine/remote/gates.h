/* An origin does not wait to hear that its target has opened an epoch. It puts a gate into the
 * stream and goes on. While the gate is closed, the target keeps a copy of that batch and of all
 * later ones. It acknowledges none of them, so the origin's credit bounds their size. Called under
 * the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_GATES_H
#define FARSIDE_ENGINE_REMOTE_GATES_H

#include "mpi_shim/engine/remote/peer.h"

/* Keeps a batch that has just arrived, and returns true, if it has to wait. */
bool fs_gates_hold(struct fs_peer *peer, const struct fs_message *message);
bool fs_gate_is_open(const struct fs_engine_window *window, const struct fs_wire_record *gate);
/* For a record of FS_WIRE_GATE that is being served. False if that gate is closed. */
bool fs_gate_pass(struct fs_engine_window *window, const struct fs_wire_record *record);

/* Offers `serve` the batches that no closed gate holds back any more, in order, until it returns
 * false for want of room. */
typedef bool fs_batch_server(struct fs_peer *peer, const struct fs_message *message);
void fs_gates_release(fs_batch_server *serve);
/* Whether there are still such batches. */
bool fs_gates_have_backlog(void);
/* Drops all that is held. */
void fs_gates_stop(void);

#endif
