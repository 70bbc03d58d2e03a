/* Transfers to a node-mate's private memory, through its mailbox or through the kernel. */
#ifndef FARSIDE_ENGINE_NODE_PRIVATE_H
#define FARSIDE_ENGINE_NODE_PRIVATE_H

#include "mpi_shim/window.h"

/* The target's base is `there` in `mate`. Complete on return. */
void fs_private_transfer(const struct fs_transfer *transfer, char *there, int mate);

#endif
