/* The MPI library keeps a window's name. Farside listens, so that its reports can use it. */
#include "mpi_shim/api/timed/library_window.h"
#include "mpi_shim/api/win.h"
#include "mpi_shim/observe/record/windows.h"

static int note_name(MPI_Win win, const char *name, int status)
{
    if (status != MPI_SUCCESS || !name || !fs_is_profiling())
        return status;
    const struct fs_win *w = fs_win_of(win);
    if (!w) {
        fs_library_window_name(win, name);
        return status;
    }
    pthread_mutex_lock(&fs_figures.lock);
    w->window->profile_row = fs_window_row_named(w->window->profile_row, name);
    pthread_mutex_unlock(&fs_figures.lock);
    return status;
}

FS_REPLACEABLE int PMPI_Win_set_name(MPI_Win win, const char *name)
{
    return note_name(win, name, FS_NEXT(PMPI_Win_set_name)(win, name));
}

FS_REPLACEABLE int MPI_Win_set_name(MPI_Win win, const char *name)
{
    return FS_THROUGH_TOOLS(Win_set_name)(win, name);
}
