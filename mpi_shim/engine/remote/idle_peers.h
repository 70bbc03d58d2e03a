/* Keeps the number of peers with state near FARSIDE_IDLE_PEERS. Called under the stream lock. */
#ifndef FARSIDE_ENGINE_REMOTE_IDLE_PEERS_H
#define FARSIDE_ENGINE_REMOTE_IDLE_PEERS_H

/* For a caller that holds no pointer to a peer. It looks at a few peers for each of `messages`,
 * which is the most that can have appeared since the last call. */
void fs_idle_peers_drop(int messages);

#endif
