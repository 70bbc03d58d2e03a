/* Deciding when transfers are complete. The cost follows the number of peers with unacknowledged
 * traffic, whatever the number of windows and idle peers. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_COMPLETION_H
#define FARSIDE_ENGINE_REMOTE_COMPLETION_H

#include "mpi_shim/engine/remote/peer.h"

/* Everything up to a ticket complete, locally or remotely, at one peer or at FS_ALL_PEERS. */
struct fs_goal {
    int peer;
    fs_ticket ticket;
    bool remote;
    struct fs_awaited awaited; /* set by fs_completion_pursue */
};

/* If so, no transfer is incomplete. This one needs no lock. */
bool fs_completion_is_clean(void);
/* Notes that a flush has to see this ticket acknowledged. */
void fs_completion_owe(struct fs_peer *peer, fs_ticket ticket);
/* For a peer that has acknowledged everything. */
void fs_completion_forget(struct fs_peer *peer);
/* As `unflushed` in struct fs_backend. */
int *fs_completion_list(int *count);
/* Sends what the goal depends on, and returns false once it is reached. Other threads' transfers
 * can add to that, so a waiter keeps calling. */
bool fs_completion_pursue(struct fs_goal *goal);

#endif
