/* The transfers that are not known to be complete, so that a later wait can be charged to them. The
 * caller of all but fs_pending_any holds the figures' lock. */
#ifndef FARSIDE_OBSERVE_PENDING_H
#define FARSIDE_OBSERVE_PENDING_H

#include "mpi_shim/observe/format/format.h"
#include "mpi_shim/window.h"

/* What a wait or a flush completes. */
struct fs_completion {
    int peer;   /* or FS_ALL_PEERS */
    int window; /* a row, or FS_NO_WINDOW for all */
    fs_ticket ticket;
    bool remote;
    bool is_partial; /* it gave up, as a test may, so nothing is complete */
};

/* Transfers of one subject, and their weight in the division of a wait. */
struct fs_share {
    struct fs_subject subject;
    int64_t weight;
};

void fs_pending_start(int peers);
void fs_pending_stop(void);
bool fs_pending_any(void);

/* `ticket` is FS_DONE if only remote completion is left. */
void fs_pending_add(struct fs_subject subject, int64_t bytes, fs_ticket ticket);
/* Passes each share that a completion waits for to `take`, and forgets what it completes. */
void fs_pending_complete(struct fs_completion completion,
                         void (*take)(void *context, struct fs_share share), void *context);

#endif
