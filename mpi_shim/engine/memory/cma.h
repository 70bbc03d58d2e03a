/* Transfers through the kernel's cross-memory attach (CMA). That reaches a node-mate's private
 * memory, and any memory without a crash if the address turns out to be bad. */
#ifndef FARSIDE_ENGINE_MEMORY_CMA_H
#define FARSIDE_ENGINE_MEMORY_CMA_H

#include "mpi_shim/engine/memory/direct.h"

/* The target's base is `there` in `mate`, which may be this rank. Returns false, with errno set and
 * perhaps with part of it done, if the kernel refuses. */
bool fs_cma_transfer(const struct fs_transfer *transfer, char *there, int mate);
/* The same for what is left of a transfer. */
bool fs_cma_continue(struct fs_origin *origin, struct fs_cursor *target, int mate);

#endif
