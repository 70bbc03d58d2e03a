#include "mpi_shim/runtime/disconnect.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/mpi_finalize.h"
#include "mpi_shim/runtime/muster.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>

/* In MPI_Finalize, MPICH 4 over UCX's TCP transport asks each rank that it has sent to for a reply,
 * and stops answering once it has its own. So a rank hangs if another can finish before it has
 * asked. Two things prevent that: every rank has sent to every other, and so waits for it; and none
 * is still polling, and so answering, when the first begins. A barrier cannot ensure the second,
 * since ranks leave it at different times, but a muster can. Failing that, a pause is some help. */
static struct {
    MPI_Comm comm;
    struct fs_muster muster;
} * guarded;
static int guarded_count;

static bool library_is_affected(void)
{
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 50000000
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    PMPI_Get_library_version(version, &length);
    return strstr(version, "ch4:ucx") != NULL;
#else
    return false;
#endif
}

static void greet_everyone(MPI_Comm comm, int rank, int size)
{
    for (int distance = 1; distance < size; distance++)
        PMPI_Sendrecv(NULL, 0, MPI_BYTE, (rank + distance) % size, 0, NULL, 0, MPI_BYTE,
                      (rank - distance + size) % size, 0, comm, MPI_STATUS_IGNORE);
}

static void settle(void)
{
    for (int i = 0; i < guarded_count; i++) {
        greet_everyone(guarded[i].comm, guarded[i].muster.rank, guarded[i].muster.size);
        PMPI_Barrier(guarded[i].comm);
        PMPI_Comm_free(&guarded[i].comm);
    }
    for (int i = 0; i < guarded_count; i++)
        if (!fs_muster_join(&guarded[i].muster))
            fs_sleep(50 * FS_MILLISECOND);
    free(guarded);
}

void fs_guard_disconnect(void)
{
    static bool registered;
    if (!registered)
        fs_at_mpi_finalize(settle);
    registered = true;
    /* A large job with RDMA adapters is surely not on TCP, and cannot afford the greetings. */
    if (fs_job.hosts == 1 || !library_is_affected() || (fs_job.rdma && fs_job.size > 256))
        return;
    for (int i = 0; i < guarded_count; i++) {
        int relation;
        PMPI_Comm_compare(guarded[i].comm, fs_job.comm, &relation);
        if (relation != MPI_UNEQUAL)
            return;
    }
    guarded = fs_realloc(guarded, guarded_count + 1, sizeof *guarded);
    PMPI_Comm_dup(fs_job.comm, &guarded[guarded_count].comm);
    guarded[guarded_count++].muster = fs_muster_new(fs_job.comm);
}
