/* Functions of MPI 4, for a library that lacks them.
 *
 * The shim defines them whatever the library has. A program that looks for them at run time, as
 * mpi4py's wheels do, therefore finds them, and calls them even on windows that are not ours. */
#include "mpi_shim/api/entry.h"
#include "mpi_shim/runtime/abi.h"

#include <string.h>

/* The functions whose large-count form can call the plain one, with the kind and the parameter of
 * the handle that gets an error. */
#define NARROWED_FUNCTIONS(X)          \
    X(Put, Win, win)                   \
    X(Rput, Win, win)                  \
    X(Get, Win, win)                   \
    X(Rget, Win, win)                  \
    X(Accumulate, Win, win)            \
    X(Raccumulate, Win, win)           \
    X(Get_accumulate, Win, win)        \
    X(Rget_accumulate, Win, win)       \
    X(Win_create, Comm, comm)          \
    X(Win_allocate, Comm, comm)        \
    X(Win_allocate_shared, Comm, comm) \
    X(Bcast, Comm, comm)               \
    X(Recv, Comm, comm)                \
    FS_WATCHED_IN_BOTH_FORMS(X)

/* These get the plain form's parameters, while the arguments are those of the large-count form. */
#define AND_FITS(Type, name) &&(Type)(name) == (name)
#define AS_NARROWED(Type, name) , (Type)(name)

#define DEFINE(name, Kind, handle)                                                     \
    static int name##_c(FS_PARAMETERS(name##_c))                                       \
    {                                                                                  \
        if (true FS_MPI_##name(AND_FITS, FS_OMIT))                                     \
            return FS_NEXT(PMPI_##name)(FS_TAIL(FS_MPI_##name(AS_NARROWED, FS_OMIT))); \
        PMPI_##Kind##_call_errhandler(handle, MPI_ERR_COUNT);                          \
        return MPI_ERR_COUNT;                                                          \
    }
NARROWED_FUNCTIONS(DEFINE)

static int Win_shared_query_c(FS_PARAMETERS(Win_shared_query_c))
{
    int narrow = 0;
    const int status = FS_NEXT(PMPI_Win_shared_query)(win, rank, size, &narrow, base);
    *unit = narrow;
    return status;
}

/* A library may have only one pair of conversions between a window and an integer, or macros. */
static int Win_c2f(MPI_Win win) { return FS_WIN_TO_FORTRAN(win); }
static MPI_Win Win_f2c(int number) { return FS_WIN_FROM_FORTRAN(number); }

/* It takes any arguments, and reads none. */
static int unsupported(void) { return MPI_ERR_UNSUPPORTED_OPERATION; }

void *fs_stand_in(const char *name)
{
#define LIST(name, Kind, handle) {#name "_c", (void *)name##_c},
    static const struct {
        const char *name;
        void *function;
    } table[] = {{"Win_shared_query_c", (void *)Win_shared_query_c},
                 {"Win_c2f", (void *)Win_c2f},
                 {"Win_f2c", (void *)Win_f2c},
                 {"Win_toint", (void *)Win_c2f},
                 {"Win_fromint", (void *)Win_f2c},
                 NARROWED_FUNCTIONS(LIST)};
    name += *name == 'P';
    if (strncmp(name, "MPI_", strlen("MPI_")) != 0)
        return NULL;
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (strcmp(name + strlen("MPI_"), table[i].name) == 0)
            return table[i].function;
    return (void *)unsupported;
}
