/* Windows' names, which the profile uses too. */
#include "mpi_shim/api/errors.h"
#include "mpi_shim/api/timed/library_window.h"
#include "mpi_shim/observe/record/windows.h"

#include <stdio.h>

static int set_name(struct fs_win *w, const char *call, const char *name)
{
    if (!name)
        return fs_win_error(w, call, MPI_ERR_ARG, "the name is NULL");
    snprintf(w->name, sizeof w->name, "%s", name);
    if (fs_is_profiling()) {
        pthread_mutex_lock(&fs_figures.lock);
        w->window->profile_row = fs_window_row_named(w->window->profile_row, name);
        pthread_mutex_unlock(&fs_figures.lock);
    }
    return MPI_SUCCESS;
}

static int get_name(struct fs_win *w, const char *call, char *name, int *length)
{
    if (!name || !length)
        return fs_win_error(w, call, MPI_ERR_ARG, "a place for a result is NULL");
    *length = snprintf(name, sizeof w->name, "%s", w->name);
    return MPI_SUCCESS;
}

FS_REPLACEABLE int PMPI_Win_set_name(MPI_Win win, const char *name)
{
    struct fs_win *w = fs_win_claim(&win);
    if (w)
        return set_name(w, "MPI_Win_set_name", name);
    const int status = FS_NEXT(PMPI_Win_set_name)(win, name);
    if (status == MPI_SUCCESS && name && fs_is_profiling())
        fs_library_window_name(win, name);
    return status;
}

FS_REPLACEABLE int MPI_Win_set_name(MPI_Win win, const char *name)
{
    return FS_THROUGH_TOOLS(Win_set_name)(win, name);
}

FS_WINDOW_ENTRY(Win_get_name, (MPI_Win win, char *name, int *length), (win, name, length),
                get_name(w, call, name, length))
