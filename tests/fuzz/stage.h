/* One rank's windows and result buffers, at fixed addresses, with every byte around and between
 * them poisoned or unmapped. The rank is its own only peer. */
#ifndef FARSIDE_TESTS_STAGE_H
#define FARSIDE_TESTS_STAGE_H

#include "mpi_shim/engine/remote/exposure.h"
#include "mpi_shim/engine/remote/peer.h"

enum { WITH_EPOCHS, WITHOUT_EPOCHS, DYNAMIC, WINDOWS };
enum { WINDOW_BYTES = 2043, RESULT_BYTES = 96, RESULT_SHAPES = 3, LOCK_WAITS = 2 };

extern struct fs_engine_window windows[WINDOWS];
/* Attached to the dynamic window: WINDOW_BYTES from here in two regions, and more after a gap. */
extern int64_t attached;

void stage_build(void);
/* Gives a transfer a result buffer of RESULT_BYTES in one of the shapes. */
void stage_give_result(struct fs_transfer *transfer, int shape);
/* The peer, with threads waiting for the lock tokens 0 to LOCK_WAITS - 1. */
struct fs_peer *stage_begin(void);
/* Leaves nothing behind for the next input. */
void stage_end(struct fs_peer *peer);

#endif
