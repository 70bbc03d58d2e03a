/* Bounds the number of TCP connections, by closing idle ones. Nothing waits for that, and the next
 * message to such a peer connects again. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_IDLE_H
#define FARSIDE_ENGINE_WIRE_UCX_IDLE_H

#include <stdbool.h>

/* Once the worker is open. */
void fs_ucx_idle_start(void);
/* After each poll of the worker. Not for UCX's callbacks. */
void fs_ucx_idle_advance(void);
/* Whether a notice to a peer has yet to leave. */
bool fs_ucx_idle_has_unsent(void);

#endif
