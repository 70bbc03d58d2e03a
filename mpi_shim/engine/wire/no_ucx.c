/* What stands in for the UCX wire in a build without UCX. fs_why_no_ucx keeps it from being chosen.
 */
#include "mpi_shim/engine/wire/ucx.h"

#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/ucx_survey.h"

#include <stdio.h>

const struct fs_wire fs_ucx_wire = {.name = "UCX"};

const char *fs_ucx_set_up(void) { return fs_why_no_ucx(); }

void fs_ucx_join(MPI_Comm comm, void (*lock)(void), void (*unlock)(void))
{
    (void)comm, (void)lock, (void)unlock;
    fs_die("%s", fs_why_no_ucx());
}

const char *fs_ucx_transports(void) { return NULL; }

void fs_ucx_describe_rdma(char *text, size_t capacity) { snprintf(text, capacity, "none"); }
