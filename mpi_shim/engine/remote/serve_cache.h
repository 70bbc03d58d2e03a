/* The owner's side of the cache: comparing its own bytes with the hashes that readers send. Each
 * piece must be inside the window, and at most a line long. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_SERVE_CACHE_H
#define FARSIDE_ENGINE_REMOTE_SERVE_CACHE_H

#include "mpi_shim/engine/memory/engine_window.h"
#include "mpi_shim/engine/remote/peer.h"

/* Adds the result to the reply, unless the origin's copy has the right hash. */
void fs_answer_guess(struct fs_peer *peer, const struct fs_engine_window *window,
                     struct fs_transfer *get, struct fs_hash guess);
/* Whether what the peer has served from its cache is still what the window holds. */
bool fs_check_passes(const struct fs_peer *peer, const struct fs_engine_window *window,
                     const struct fs_layout *piece, struct fs_hash served);
/* Ends the job with the report of that stale read. */
void fs_die_if_a_check_failed(void);

#endif
