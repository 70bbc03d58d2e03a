/* A private stand-in for each MPI function that a shared library or a helper calls.
 *
 * With these the linker has no use for MPI's library, and leaves its name out. That name differs
 * among the libraries of MPICH's ABI, so it would bring a second MPI into most of their programs.
 * Open MPI's handles are addresses in its library, so that one stays; it has the one name.
 *
 * This file is compiled for each of them, with FS_NAMES as the file that lists its functions. */
#include "mpi_shim/loader/forward.h"
#include "mpi_shim/loader/library.h"
#include "mpi_shim/loader/notice.h"

#include <dlfcn.h>

/* As the loader would bind it, so that a tool or the shim can come between. */
static fs_any_function *import(const char *name, fs_any_function *_Atomic *slot)
{
    const struct fs_mpi mpi = fs_mpi_require();
    void *symbol = dlsym(RTLD_DEFAULT, name);
    if (!symbol)
        symbol = fs_mpi_symbol(mpi, name);
    if (!symbol)
        fs_loader_fail("%s has no %s; Farside needs a library with all of MPI 3", mpi.path, name);
    *slot = (fs_any_function *)symbol;
    return (fs_any_function *)symbol;
}

#define NAME(name) FS_FORWARD(name, hidden, import)
#ifdef FS_NAMES
#include FS_NAMES
#else
NAME(PMPI_Initialized) /* for a linter, which has no list */
#endif
