/* The operations of wire/rdma.h on UCX. Where there is no adapter, UCX emulates them. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_RMA_H
#define FARSIDE_ENGINE_WIRE_UCX_RMA_H

#include "mpi_shim/engine/wire/probe.h"

#include <stddef.h>

/* Turns RDMA on only if the settings demand it. */
void fs_ucx_rma_set_up(void);
/* Collective over the job, after the wire's probe. Also turns it on if a trial shows that the
 * adapters carry it. See fs_ucx_failure for whether the wire is still usable. */
void fs_ucx_rma_try(struct fs_probe probe);
const struct fs_rdma_ops *fs_ucx_rma(void);
/* Says which transfers go by remote reads and writes, or why none do. */
void fs_ucx_rma_describe(char *text, size_t capacity);

#endif
