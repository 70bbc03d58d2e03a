/* Setting up the UCX wire, which unlike the other needs the ranks to meet first. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_H
#define FARSIDE_ENGINE_WIRE_UCX_H

#include "mpi_shim/engine/wire/wire.h"

#include <mpi.h>
#include <stddef.h>

extern const struct fs_wire fs_ucx_wire;

/* Collective over the job. Opens UCX on every rank, and proves it between neighbouring nodes
 * within a few seconds. Returns null, or on every rank the same reason why it cannot be used. */
const char *fs_ucx_set_up(void);

/* For a job on one node, which may never need a wire: opens UCX on the members of `comm` alone, or
 * ends the job. Collective over those. `lock` and `unlock` are those of the stream lock. */
void fs_ucx_join(MPI_Comm comm, void (*lock)(void), void (*unlock)(void));

/* The transports and devices in use, for reports. Null unless UCX is open. */
const char *fs_ucx_transports(void);
/* Says which transfers go by remote reads and writes, or why none do. */
void fs_ucx_describe_rdma(char *text, size_t capacity);

#endif
