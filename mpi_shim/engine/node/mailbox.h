/* Asking a node-mate to apply a transfer to its own private memory.
 *
 * Cross-memory attach costs a system call, and pinning a page for every row. A mate that is waiting
 * in our code serves short rows many times faster, so the transfer is offered to it first. If it
 * does not answer in the time that the kernel would have taken, the offer is withdrawn. */
#ifndef FARSIDE_ENGINE_NODE_MAILBOX_H
#define FARSIDE_ENGINE_NODE_MAILBOX_H

#include "mpi_shim/engine/memory/direct.h"

/* From now on this rank's waits serve its mailbox. */
void fs_mailbox_open(void);

/* Asks `mate` to listen in its next receives too. Returns whether it is listening now. */
bool fs_mailbox_call(int mate);

/* Has `mate` serve as much of the target as it will, and advances the cursors by that. */
void fs_mailbox_offer(struct fs_origin *origin, struct fs_cursor *target, int mate);

#endif
