/* This process's UCX context and worker. They are Farside's own, even beside an MPI library that
 * uses UCX. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_WORKER_H
#define FARSIDE_ENGINE_WIRE_UCX_WORKER_H

#include "mpi_shim/engine/wire/ucx/library.h"
#include "mpi_shim/engine/wire/wire.h"

/* The largest message. On TCP it is sent with one system call, and just fills four of the kernel's
 * large segments, which hold 61 to 64 KiB each. A little more would cost a fifth. */
enum { FS_UCX_MESSAGE_BYTES = 244 << 10 };
/* By UCX's own estimates, registering memory takes 16 us and 0.06 ns a byte, and copying it 0.14 to
 * 0.2 ns a byte. So registering wins from 110 to 210 KB on. No message is this long. */
enum { FS_UCX_IN_PLACE_BYTES = 256 << 10 };

struct fs_ucx_plan {
    enum fs_network network;
    char devices[256]; /* as UCX_NET_DEVICES would give them; empty for all */
    bool overrides;    /* the plan holds even against fs_ucx_site */
};

/* What the environment or a ucx.conf had chosen, when a worker was last opened. */
extern struct fs_ucx_site {
    bool sets_transports, sets_devices; /* UCX_TLS and UCX_NET_DEVICES */
    bool excludes_adapters;             /* they leave only IP interfaces */
} fs_ucx_site;

extern struct fs_ucx_worker {
    ucp_context_h context;
    ucp_worker_h handle; /* null until it is open */
    ucp_address_t *address;
    size_t address_bytes;
    int descriptor;
    enum fs_network network;
    char transports[128];
    bool has_only_sockets;
    int adapters;
    bool has_rma;
    bool moves_in_place; /* puts and gets of FS_UCX_IN_PLACE_BYTES need their memory registered */
} fs_ucx_worker;

/* False, with nothing left open, if it cannot; see fs_ucx_failure. */
bool fs_ucx_worker_open(struct fs_ucx_plan plan);
void fs_ucx_worker_close(void);

enum fs_ucx_handler { FS_UCX_ACTIVE_MESSAGE, FS_UCX_NOTICE };
void fs_ucx_worker_listen(enum fs_ucx_handler id, ucp_am_recv_callback_t handler);

#endif
