/* The receiving side of the UCX wire. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_INBOX_H
#define FARSIDE_ENGINE_WIRE_UCX_INBOX_H

#include "mpi_shim/engine/wire/ucx/connection.h"

/* Starts to listen, once the worker is open. */
void fs_ucx_inbox_open(fs_deliver *deliver);
/* Drops what is held, and whatever still comes. */
void fs_ucx_inbox_close(void);

/* Offers the held messages again. Returns whether any was taken. */
bool fs_ucx_inbox_offer(void);
/* Whether any is held. */
bool fs_ucx_inbox_is_busy(void);

#endif
