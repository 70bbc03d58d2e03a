/* The blocking calls that the shim only watches. The profile times them, since their time would
 * pass for the program's own work, and the cache takes them for synchronisations. */
#include "mpi_shim/api/win.h"

#define TIMED(name) \
    FS_ENTRY(name) { return FS_SYNCHRONIZING(FS_PASS(name)); }
#define TIMED_IN_BOTH_FORMS(name, ...) TIMED(name) TIMED(name##_c)

FS_WATCHED_IN_BOTH_FORMS(TIMED_IN_BOTH_FORMS)

/* The large-count forms of these have arrays of counts, which stand_ins.c could not pass on. */
TIMED(Allgatherv)
TIMED(Alltoallv)
TIMED(Alltoallw)
TIMED(Gatherv)
TIMED(Neighbor_allgatherv)
TIMED(Neighbor_alltoallv)
TIMED(Neighbor_alltoallw)
TIMED(Reduce_scatter)
TIMED(Scatterv)

TIMED(Comm_create)
TIMED(Comm_dup)
TIMED(Comm_split)
TIMED(Mprobe)
TIMED(Probe)
