/* Sets of peers, and waits for collective calls. It keeps no state, so either library's copy
 * serves. */
#include "mpi_shim/runtime/explanation.h"

#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/report.h"

void fs_peer_set_add(struct fs_peer_set *set, int peer)
{
    const int count = set->run_count;
    if (count > 0 && set->runs[count - 1].first + set->runs[count - 1].count == peer) {
        set->runs[count - 1].count++;
        return;
    }
    set->runs = fs_grow(set->runs, count, sizeof *set->runs);
    set->runs[set->run_count++] = (struct fs_peer_run){peer, 1};
}

bool fs_collective_has_ended(void *argument)
{
    struct fs_collective *collective = argument;
    int done = false;
    collective->status = FS_NEXT(PMPI_Test)(&collective->request, &done, MPI_STATUS_IGNORE);
    return collective->status != MPI_SUCCESS || done;
}

void fs_collective_explain(void *collective, struct fs_explanation *explanation)
{
    explanation->collective = collective;
}
