/* The node's record, which node/sharing.c fills in at start-up. */
#include "mpi_shim/engine/memory/node_map.h"

#include <stdlib.h>

struct fs_node fs_node;

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int fs_node_mate_of(int peer)
{
    const int *found = bsearch(&peer, fs_node.peers, fs_node.size, sizeof peer, by_value);
    return found ? (int)(found - fs_node.peers) : -1;
}
