/* The two ways in which a loaded shim can go unused. */
#include "mpi_shim/api/startup/unused.h"

#include "mpi_shim/loader/abi_kind.h"
#include "mpi_shim/loader/notice.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/progress/progress.h"
#include "mpi_shim/runtime/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>

atomic_bool fs_shim_was_used;

/* A program that is linked to the shim may well have runs without windows, so only one under
 * `farside run` is told. */
void fs_say_if_unused(void)
{
    int anywhere = fs_shim_was_used;
    struct fs_collective poll = {.comm = fs_job.comm};
    PMPI_Iallreduce(MPI_IN_PLACE, &anywhere, 1, MPI_INT, MPI_MAX, poll.comm, &poll.request);
    fs_await_collective(&poll, fs_waiting_for(FS_WAIT_FINALIZE, -1, -1));
    if (fs_job.rank == 0 && !anywhere && fs_next_after_preload)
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
