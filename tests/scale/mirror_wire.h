/* A wire that makes one engine play a whole job. What is sent to a peer comes back from that peer.
 * So the engine is the target of every peer's batches, and is also every peer as an origin. */
#ifndef FARSIDE_TESTS_SCALE_MIRROR_WIRE_H
#define FARSIDE_TESTS_SCALE_MIRROR_WIRE_H

#include "mpi_shim/engine/wire/wire.h"

extern const struct fs_wire mirror_wire;

extern struct mirror {
    struct fs_wire_sizes sizes; /* to be set before it starts; it has no bulk messages */
    int64_t allowance;          /* the batches that the target may still serve */
    int64_t held, most_held;    /* bytes of batches that have been sent and not served */
    int64_t largest_batch;
} mirror;

bool mirror_is_empty(void);

#endif
