/* The two ways in which a loaded shim can go unused. */
#include "mpi_shim/api/startup/unused.h"

#include "mpi_shim/loader/abi_kind.h"
#include "mpi_shim/loader/notice.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>

atomic_bool fs_shim_was_used;

/* A program that is linked to the shim may well have runs without windows, so only one under
 * `farside run` is told. */
void fs_say_if_unused(void)
{
    const int here = fs_shim_was_used;
    int anywhere = true, rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Reduce(&here, &anywhere, 1, MPI_INT, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0 && !anywhere && fs_next_after_preload)
        fs_say("the program made no MPI window, so Farside did nothing for it; `farside info %s` "
               "tells what it uses",
               program_invocation_name);
}

/* Behind MPI in the link order, the shim gets no call in which to say so. */
__attribute__((constructor)) static void warn_if_hidden(void)
{
    Dl_info mpi, windows;
    if (dladdr(dlsym(RTLD_DEFAULT, FS_MARK_OF_MPI), &mpi) &&
        dladdr(dlsym(RTLD_DEFAULT, "PMPI_Win_create"), &windows) &&
        mpi.dli_fbase == windows.dli_fbase)
        fs_loader_warn("warning: %s comes before libfarside_shim, so Farside does nothing; name "
                       "the shim first on the link line",
                       mpi.dli_fname);
}
