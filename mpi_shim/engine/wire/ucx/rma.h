/* The operations of wire/rdma.h on UCX. Where there is no adapter, UCX emulates them. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_RMA_H
#define FARSIDE_ENGINE_WIRE_UCX_RMA_H

#include "mpi_shim/engine/wire/rdma.h"
#include "mpi_shim/engine/wire/ucx/library.h"

/* The threshold that UCX's estimates for this link suggest. */
int64_t fs_ucx_rma_estimate(ucp_ep_h endpoint);
/* `estimate` serves unless the settings give a threshold. */
void fs_ucx_rma_set_up(int64_t estimate);
const struct fs_rdma_ops *fs_ucx_rma(void);

#endif
