/* The workaround for FS_QUIRK_DISCONNECT_HANG. */
#include "mpi_shim/lifecycle/disconnect.h"

#include "mpi_shim/lifecycle/mpi_finalize.h"
#include "mpi_shim/lifecycle/oob_barrier.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

/* In MPI_Finalize, MPICH 4 over UCX's TCP transport asks each rank that it has sent to for a reply,
 * and stops answering once it has its own. So a rank hangs if another can finish before it has
 * asked. Two things prevent that: every rank has sent to every other, and so waits for it; and none
 * is still polling, and so answering, when the first begins. MPI_Barrier cannot ensure the
 * second, since ranks leave it at different times, but an out-of-band barrier can. Failing that, a
 * pause is some help. */
static struct {
    MPI_Comm comm;
    struct fs_oob_barrier barrier;
} * guarded;
static int guarded_count;

static void connect_to_all(MPI_Comm comm, int rank, int size)
{
    for (int distance = 1; distance < size; distance++)
        PMPI_Sendrecv(NULL, 0, MPI_BYTE, (rank + distance) % size, 0, NULL, 0, MPI_BYTE,
                      (rank - distance + size) % size, 0, comm, MPI_STATUS_IGNORE);
}

static void prepare_to_disconnect(void)
{
    for (int i = 0; i < guarded_count; i++) {
        connect_to_all(guarded[i].comm, guarded[i].barrier.rank, guarded[i].barrier.size);
        PMPI_Barrier(guarded[i].comm);
        PMPI_Comm_free(&guarded[i].comm);
    }
    for (int i = 0; i < guarded_count; i++)
        if (!fs_oob_barrier_wait(&guarded[i].barrier))
            fs_sleep(50 * FS_MILLISECOND);
    free(guarded);
}

void fs_guard_disconnect(void)
{
    static bool registered;
    if (!registered)
        fs_at_mpi_finalize(prepare_to_disconnect);
    registered = true;
    /* A large job with RDMA adapters is surely not on TCP, and cannot afford all those connections.
     */
    if (fs_job.hosts == 1 || !fs_has_quirk(FS_QUIRK_DISCONNECT_HANG) ||
        (fs_job.rdma && fs_job.size > 256))
        return;
    for (int i = 0; i < guarded_count; i++) {
        int relation;
        PMPI_Comm_compare(guarded[i].comm, fs_job.comm, &relation);
        if (relation != MPI_UNEQUAL)
            return;
    }
    guarded = fs_realloc(guarded, guarded_count + 1, sizeof *guarded);
    PMPI_Comm_dup(fs_job.comm, &guarded[guarded_count].comm);
    guarded[guarded_count++].barrier = fs_oob_barrier_new(fs_job.comm);
}
