/* This process's UCX context and worker. They are Farside's own, even beside an MPI library that
 * uses UCX. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_WORKER_H
#define FARSIDE_ENGINE_WIRE_UCX_WORKER_H

#include "mpi_shim/engine/wire/ucx/library.h"

/* The largest message. On TCP it is sent with one system call. */
enum { FS_UCX_MESSAGE_BYTES = (128 << 10) + 512 };

struct fs_ucx_plan {
    const char *transports, *devices; /* as UCX_TLS and UCX_NET_DEVICES would give them */
    bool overrides;                   /* those two, where the environment has them as well */
};

extern struct fs_ucx_worker {
    ucp_context_h context;
    ucp_worker_h handle; /* null until it is open */
    ucp_address_t *address;
    size_t address_bytes;
    int descriptor;
    char transports[128];
    bool has_adapter, has_rma;
} fs_ucx_worker;

/* False, with nothing left open, if it cannot; see fs_ucx_failure. */
bool fs_ucx_worker_open(struct fs_ucx_plan plan);
void fs_ucx_worker_close(void);

#endif
