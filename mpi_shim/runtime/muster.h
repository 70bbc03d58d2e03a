/* A barrier that makes no progress in MPI, because it goes through the launcher's name service. */
#ifndef FARSIDE_RUNTIME_MUSTER_H
#define FARSIDE_RUNTIME_MUSTER_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

struct fs_muster {
    int rank, size;
    uint64_t token; /* tells its names from those of other musters and jobs */
};

/* Collective, and ordinary MPI. */
struct fs_muster fs_muster_new(MPI_Comm comm);
/* Once only, at the end of MPI's life: it leaves MPI's errors non-fatal. False if the launcher has
 * no name service, or some member is long in coming. */
bool fs_muster_join(const struct fs_muster *muster);

#endif
