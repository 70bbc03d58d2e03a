/* Asks the loader for a function that one of ours hides. */
#include "mpi_shim/runtime/next.h"

#include "mpi_shim/runtime/report.h"

#include <dlfcn.h>

void *fs_next_symbol(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    /* Nothing follows us when MPI was loaded first; its definition is then the one in force. */
    if (!symbol)
        symbol = dlsym(RTLD_DEFAULT, name);
    if (!symbol)
        fs_die("cannot find %s; Farside needs MPI as a shared library", name);
    return symbol;
}
