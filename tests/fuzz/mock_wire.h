/* Stands in for a wire and its buffers. Buffers are exact, and bulk messages end at once. */
#ifndef FARSIDE_TESTS_MOCK_WIRE_H
#define FARSIDE_TESTS_MOCK_WIRE_H

#include "mpi_shim/engine/wire/wire.h"

void mock_start(void);

extern bool mock_has_room;
/* Taken, and not yet sent. */
extern int mock_buffers_out;

/* The oldest message that was sent, which the caller frees; or null. */
struct fs_buffer *mock_next_sent(void);
void mock_discard_sent(void);

#endif
