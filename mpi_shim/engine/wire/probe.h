/* The part of a trial that is the same for every wire: a message to another rank and back, one that
 * must wake its receiver, and a put and a get that must do without their target. */
#ifndef FARSIDE_ENGINE_WIRE_PROBE_H
#define FARSIDE_ENGINE_WIRE_PROBE_H

#include "mpi_shim/engine/wire/wire.h"

enum { FS_PROBE_SECONDS = 5 };

struct fs_probe {
    int peer;     /* the one that this rank probed, or -1 */
    int previous; /* the one that probed this rank, or -1 */
    bool answered;
    bool overslept; /* a message did not wake this rank */
};

/* Collective over the job, once the wire is open on every rank. It starts the wire, and leaves it
 * started. A rank stops waiting for its answer as soon as `failure` returns other than null. */
struct fs_probe fs_wire_probe(const struct fs_wire *wire, const char *(*failure)(void));

enum fs_rdma_verdict { FS_RDMA_CARRIED, FS_RDMA_EMULATED, FS_RDMA_UNREGISTERED, FS_RDMA_STUCK };

/* Collective, after a probe that passed on every rank. Returns the worst verdict of any rank. After
 * FS_RDMA_STUCK the wire has to be stopped. */
enum fs_rdma_verdict fs_wire_probe_rdma(const struct fs_rdma_ops *rdma, struct fs_probe probe);

#endif
