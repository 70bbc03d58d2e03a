/* An out-of-band barrier: one that makes no progress in MPI, because it goes through the launcher's
 * name service. */
#ifndef FARSIDE_LIFECYCLE_OOB_BARRIER_H
#define FARSIDE_LIFECYCLE_OOB_BARRIER_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

struct fs_oob_barrier {
    int rank, size;
    uint64_t token; /* tells its names from those of other barriers and jobs */
};

/* Collective, and ordinary MPI. */
struct fs_oob_barrier fs_oob_barrier_new(MPI_Comm comm);
/* Once only, at the end of MPI's life: it leaves MPI's errors non-fatal. False if the launcher has
 * no name service, or some member is long in coming. */
bool fs_oob_barrier_wait(const struct fs_oob_barrier *barrier);

#endif
