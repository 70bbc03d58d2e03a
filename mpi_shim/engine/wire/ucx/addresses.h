/* The addresses of the peers' workers. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_ADDRESSES_H
#define FARSIDE_ENGINE_WIRE_UCX_ADDRESSES_H

#include "mpi_shim/engine/wire/wire.h"

/* Takes over a table from malloc, which has `bytes` for each rank of the job. */
void fs_ucx_set_addresses(char *table, size_t bytes);
/* This is the `share_addresses` of struct fs_wire. */
void fs_ucx_share_addresses(fs_share_memory *share);

/* For a wire that is joined late. Keeps a copy, unless the peer's address is known already. */
void fs_ucx_add_address(int peer, const void *address, size_t bytes);

/* Null if it is not known. */
const void *fs_ucx_address(int peer);
void fs_ucx_addresses_forget(void);

#endif
