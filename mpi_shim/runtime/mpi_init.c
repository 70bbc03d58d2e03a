/* The PMPI_ names are wrapped too, because Fortran bindings and other tools call those. A call
 * that arrives by its MPI_ name goes on to the next tool under that name, so the tool sees it. */
#include "mpi_shim/runtime/mpi_init.h"

#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/progress.h"
#include "mpi_shim/runtime/settings.h"

/* A tool that is linked statically defines these names itself. */
#define REPLACEABLE FS_PUBLIC __attribute__((weak))

static int raised(int required)
{
    const struct fs_settings settings = fs_settings_peek();
    const bool asked =
        settings.progress == FS_PROGRESS_THREAD || settings.progress == FS_PROGRESS_SPIN;
    /* Open MPI's osc/pt2pt refuses MPI_THREAD_MULTIPLE, so native has no thread unless asked. */
    const bool implied =
        settings.progress == FS_PROGRESS_AUTO && settings.backend != FS_BACKEND_NATIVE;
    return asked || implied ? MPI_THREAD_MULTIPLE : required;
}

static int finish(int status)
{
    if (status == MPI_SUCCESS)
        fs_after_mpi_init();
    return status;
}

FS_PUBLIC int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    fs_before_mpi_init();
    return finish(FS_NEXT(PMPI_Init_thread)(argc, argv, raised(required), provided));
}

REPLACEABLE int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    fs_before_mpi_init();
    return finish(FS_NEXT(MPI_Init_thread)(argc, argv, raised(required), provided));
}

FS_PUBLIC int PMPI_Init(int *argc, char ***argv)
{
    fs_before_mpi_init();
    int provided;
    if (raised(MPI_THREAD_SINGLE) == MPI_THREAD_SINGLE)
        return finish(FS_NEXT(PMPI_Init)(argc, argv));
    return finish(FS_NEXT(PMPI_Init_thread)(argc, argv, MPI_THREAD_MULTIPLE, &provided));
}

REPLACEABLE int MPI_Init(int *argc, char ***argv)
{
    /* In the MPI library the two names are one function. A tool's will call our PMPI_Init. */
    if (FS_NEXT(MPI_Init) == FS_NEXT(PMPI_Init))
        return PMPI_Init(argc, argv);
    fs_before_mpi_init();
    return finish(FS_NEXT(MPI_Init)(argc, argv));
}

/* MPICH 4.0 turns its locks off before it runs MPI_COMM_SELF's callbacks, so by then it is too late
 * to stop a thread that may be inside MPI. */
FS_PUBLIC int PMPI_Finalize(void)
{
    fs_progress_end_thread();
    return FS_NEXT(PMPI_Finalize)();
}

REPLACEABLE int MPI_Finalize(void)
{
    return FS_NEXT(MPI_Finalize) == FS_NEXT(PMPI_Finalize) ? PMPI_Finalize()
                                                           : FS_NEXT(MPI_Finalize)();
}
