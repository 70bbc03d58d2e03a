/* Raises the thread level where the progress thread will have to call MPI. */
#include "mpi_shim/lifecycle/thread_level.h"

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

int fs_thread_level_for(int required)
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
