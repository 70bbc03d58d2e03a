/* An input is a series of steps, each followed by the `bytes` of its message. */
#ifndef FARSIDE_TESTS_STEPS_H
#define FARSIDE_TESTS_STEPS_H

#include "mpi_shim/engine/remote/peer.h"

enum step_kind {
    STEP_BATCH,
    STEP_REPLY,
    STEP_EXPECT,  /* a fetch is issued; `argument` picks its element and the shape of its result */
    STEP_POLL,    /* gates open, with reply buffers to be had if `argument` is even */
    STEP_ASK_KEY, /* an RDMA key is awaited, for the window that `argument` picks */
    STEP_KINDS
};

struct step {
    uint8_t kind, argument;
    uint16_t bytes;
};

/* False if the decoder refuses the message, which in a job is the end. */
bool take_step(struct fs_peer *peer, struct step step, const void *message);

/* Writes inputs that the engine's own encoder makes, all of which the decoder must accept. */
void write_seeds(const char *folder);

#endif
