/* The PMPI_ names are wrapped too, because Fortran bindings and other tools call those. A call
 * that arrives by its MPI_ name goes on to the next tool under that name, so the tool sees it. */
#include "mpi_shim/lifecycle/mpi_init.h"

#include "mpi_shim/lifecycle/mpi_finalize.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/settings.h"

/* The level that the program asked for, which the outermost wrapper sees; -1 if none has. */
static int requested = -1;

bool fs_program_is_threaded(void)
{
    int level = requested;
    if (level < 0)
        PMPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

static int raised(int required)
{
    if (requested < 0)
        requested = required;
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
    if (status == MPI_SUCCESS) {
        fs_watch_mpi_finalize();
        fs_after_mpi_init();
    }
    return status;
}

FS_PUBLIC int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    fs_before_mpi_init();
    return finish(FS_NEXT(PMPI_Init_thread)(argc, argv, raised(required), provided));
}

FS_REPLACEABLE int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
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

FS_REPLACEABLE int MPI_Init(int *argc, char ***argv)
{
    /* In the MPI library the two names are one function. A tool's will call our PMPI_Init. */
    if (FS_NEXT(MPI_Init) == FS_NEXT(PMPI_Init))
        return PMPI_Init(argc, argv);
    fs_before_mpi_init();
    return finish(FS_NEXT(MPI_Init)(argc, argv));
}
