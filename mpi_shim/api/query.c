/* What a window says about itself, where its carrier would say something else. */
#include "mpi_shim/api/epoch/access.h"
#include "mpi_shim/runtime/abi.h"

#include <limits.h>

/* A predefined attribute as C gives it, and as Fortran does. */
struct attribute {
    void *pointer;
    MPI_Aint value;
};

static bool find_attribute(struct fs_win *w, int key, struct attribute *found)
{
    const int64_t base = (intptr_t)w->window->base;
    if (key == MPI_WIN_BASE)
        *found = (struct attribute){(void *)base, base};
    else if (key == MPI_WIN_SIZE)
        *found = (struct attribute){&w->size, w->size};
    else if (key == MPI_WIN_DISP_UNIT)
        *found = (struct attribute){&w->unit, w->unit};
    else if (key == MPI_WIN_CREATE_FLAVOR)
        *found = (struct attribute){&w->flavour, w->flavour};
    else if (key == MPI_WIN_MODEL)
        *found = (struct attribute){&w->model, w->model};
    else
        return false;
    return true;
}

static bool get_attribute(struct fs_win *w, int key, void **value, int *found)
{
    struct attribute attribute;
    if (!w || !value || !found || !find_attribute(w, key, &attribute))
        return false;
    *value = attribute.pointer;
    *found = true;
    return true;
}

FS_ENTRY(Win_get_attr, (MPI_Win win, int key, void *value, int *found), (win, key, value, found),
         get_attribute(fs_win_of(win), key, value, found), MPI_SUCCESS)

/* Fortran's bindings read attributes from inside the library. In mpi_f08 `status` is optional. */
#define FORTRAN_PARAMETERS                                                                 \
    (fs_fortran_int * win, fs_fortran_int * key, MPI_Aint * value, fs_fortran_int * found, \
     fs_fortran_int * status)
#define FORTRAN_ENTRY(name)                                                       \
    FS_PUBLIC void name FORTRAN_PARAMETERS;                                       \
    void name FORTRAN_PARAMETERS                                                  \
    {                                                                             \
        struct fs_win *w = fs_win_of(FS_WIN_FROM_FORTRAN(*win));                  \
        struct attribute attribute;                                               \
        if (!w || !find_attribute(w, *key - FS_FORTRAN_KEY_OFFSET, &attribute)) { \
            FS_NEXT(name)(win, key, value, found, status);                        \
            return;                                                               \
        }                                                                         \
        *value = attribute.value;                                                 \
        *found = true;                                                            \
        if (status)                                                               \
            *status = MPI_SUCCESS;                                                \
    }

FORTRAN_ENTRY(mpi_win_get_attr_)
FORTRAN_ENTRY(pmpi_win_get_attr_)
FORTRAN_ENTRY(mpi_win_get_attr_f08_)
FORTRAN_ENTRY(pmpi_win_get_attr_f08_)
FORTRAN_ENTRY(pmpir_win_get_attr_f08_) /* MPICH's name for the same */

FS_WINDOW_ENTRY(Win_get_group, (MPI_Win win, MPI_Group *group), (win, group),
                PMPI_Group_union(w->group, MPI_GROUP_EMPTY, group))

static int64_t mapped_size(const struct fs_win *w, int rank)
{
    const bool is_mapped = w->block || fs_shim->backend.mapping(w->window, rank);
    return is_mapped ? fs_member_size(w->window, rank) : 0;
}

static int query(struct fs_win *w, const char *call, int rank, MPI_Aint *size, int *unit,
                 MPI_Aint *wide_unit, void **base)
{
    if (w->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return fs_win_error(w, call, MPI_ERR_RMA_FLAVOR, "the window is a dynamic one");
    if (!size || !base || (!unit && !wide_unit))
        return fs_win_error(w, call, MPI_ERR_ARG, "a place for a result is NULL");
    if (rank == MPI_PROC_NULL)
        for (rank = 0; rank < w->window->size - 1 && mapped_size(w, rank) == 0;)
            rank++;
    if (!fs_is_rank(w, rank))
        return fs_rank_error(w, call, rank);
    const int64_t its_unit = fs_member_field(w->window, FS_UNIT, rank);
    if (unit && its_unit > INT_MAX)
        return fs_win_error(w, call, MPI_ERR_DISP,
                            "the unit of rank %d is %ld; MPI_Win_shared_query_c can return it",
                            rank, (long)its_unit);
    *size = mapped_size(w, rank);
    *base = w->block ? w->parts[rank] : fs_shim->backend.mapping(w->window, rank);
    if (unit)
        *unit = (int)its_unit;
    else
        *wide_unit = its_unit;
    /* From now on this rank's memory may be loaded in any epoch, the open one included. */
    if (*size > 0 && fs_targets_map(&w->targets, rank))
        fs_access_open(w, rank);
    return MPI_SUCCESS;
}

FS_WINDOW_ENTRY(Win_shared_query, (MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base),
                (win, rank, size, unit, base), query(w, call, rank, size, unit, NULL, base))
FS_WINDOW_ENTRY(Win_shared_query_c,
                (MPI_Win win, int rank, MPI_Aint *size, MPI_Aint *unit, void *base),
                (win, rank, size, unit, base), query(w, call, rank, size, NULL, unit, base))
