/* The Fortran calls that do not pass through C's, or that pass a Fortran function there. Each has
 * the names that compilers and the three bindings give it. In mpi_f08 `status` is optional. */
#include "mpi_shim/api/handle/attributes.h"
#include "mpi_shim/api/handle/error_handlers.h"
#include "mpi_shim/api/handle/keyvals.h"

/* clang-format off */
#define UNDER_EVERY_NAME(DEFINE, name, NAME)                                                  \
    DEFINE(mpi_##name) DEFINE(mpi_##name##_) DEFINE(mpi_##name##__) DEFINE(MPI_##NAME)        \
    DEFINE(pmpi_##name) DEFINE(pmpi_##name##_) DEFINE(pmpi_##name##__) DEFINE(PMPI_##NAME)    \
    DEFINE(mpi_##name##_f08_) DEFINE(pmpi_##name##_f08_) DEFINE(pmpir_##name##_f08_)
/* clang-format on */

static struct fs_win *window_of(const fs_fortran_int *win)
{
    return fs_win_of(FS_WIN_FROM_FORTRAN(*win));
}

typedef void get_function(fs_fortran_int *win, fs_fortran_int *key, MPI_Aint *value,
                          fs_fortran_int *found, fs_fortran_int *status);
typedef void set_function(fs_fortran_int *win, fs_fortran_int *key, MPI_Aint *value,
                          fs_fortran_int *status);
typedef void keyval_function(void (*copy)(void), void (*delete)(void), fs_fortran_int *key,
                             MPI_Aint *extra, fs_fortran_int *status);
typedef void handler_function(void (*function)(void), fs_fortran_int *handler,
                              fs_fortran_int *status);

static int get(get_function *next, fs_fortran_int *win, fs_fortran_int *key, MPI_Aint *value,
               fs_fortran_int *found)
{
    fs_fortran_int status;
    int is_set = false;
    if (!window_of(win)) {
        next(win, key, value, found, &status);
        return status;
    }
    status = fs_attribute_get(window_of(win), "MPI_Win_get_attr", FS_FORTRAN, *key, value, &is_set);
    *found = is_set;
    return status;
}

static int set(set_function *next, fs_fortran_int *win, fs_fortran_int *key, MPI_Aint *value)
{
    if (window_of(win))
        return fs_attribute_set(window_of(win), "MPI_Win_set_attr", FS_FORTRAN, *key, *value);
    fs_fortran_int status;
    next(win, key, value, &status);
    return status;
}

static int create_keyval(keyval_function *next, void (*copy)(void), void (*delete)(void),
                         fs_fortran_int *key, MPI_Aint *extra)
{
    fs_fortran_int status;
    next(copy, delete, key, extra, &status);
    if (status == MPI_SUCCESS)
        fs_keyval_note(*key, (struct fs_callback){FS_FORTRAN, delete, *extra, NULL});
    return status;
}

static int create_handler(handler_function *next, void (*function)(void), fs_fortran_int *handler)
{
    fs_fortran_int status;
    next(function, handler, &status);
    if (status == MPI_SUCCESS)
        fs_handler_note(FS_ERRHANDLER_FROM_FORTRAN(*handler),
                        (struct fs_callback){FS_FORTRAN, function, 0, NULL});
    return status;
}

#define ENTRY(name, parameters, serve, ...)                    \
    FS_PUBLIC void name parameters;                            \
    void name parameters                                       \
    {                                                          \
        const int outcome = serve(FS_NEXT(name), __VA_ARGS__); \
        if (status)                                            \
            *status = outcome;                                 \
    }

#define GET_ATTR(name)                                                                           \
    ENTRY(name,                                                                                  \
          (fs_fortran_int * win, fs_fortran_int * key, MPI_Aint * value, fs_fortran_int * found, \
           fs_fortran_int * status),                                                             \
          get, win, key, value, found)
#define SET_ATTR(name)                                                                             \
    ENTRY(name,                                                                                    \
          (fs_fortran_int * win, fs_fortran_int * key, MPI_Aint * value, fs_fortran_int * status), \
          set, win, key, value)
#define CREATE_KEYVAL(name)                                                                \
    ENTRY(name,                                                                            \
          (void (*copy)(void), void (*delete)(void), fs_fortran_int *key, MPI_Aint *extra, \
           fs_fortran_int *status),                                                        \
          create_keyval, copy, delete, key, extra)
#define CREATE_ERRHANDLER(name)                                                            \
    ENTRY(name, (void (*function)(void), fs_fortran_int *handler, fs_fortran_int *status), \
          create_handler, function, handler)

UNDER_EVERY_NAME(GET_ATTR, win_get_attr, WIN_GET_ATTR)
UNDER_EVERY_NAME(SET_ATTR, win_set_attr, WIN_SET_ATTR)
UNDER_EVERY_NAME(CREATE_KEYVAL, win_create_keyval, WIN_CREATE_KEYVAL)
UNDER_EVERY_NAME(CREATE_ERRHANDLER, win_create_errhandler, WIN_CREATE_ERRHANDLER)
