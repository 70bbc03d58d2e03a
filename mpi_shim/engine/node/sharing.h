/* Setting up shared memory: the node's arenas, and the blocks of shared windows. */
#ifndef FARSIDE_ENGINE_NODE_SHARING_H
#define FARSIDE_ENGINE_NODE_SHARING_H

#include <mpi.h>
#include <stdint.h>

/* Collective over the job. Fills in fs_node, and starts this rank's arena if it has one. */
void fs_node_start(void);
void fs_node_stop(void);

/* As `share` in struct fs_memory_ops. */
void *fs_node_share(MPI_Comm comm, int64_t size, int64_t alignment);

#endif
