/* Asks the loader for a function that one of ours hides. */
#include "mpi_shim/runtime/next.h"

#include "mpi_shim/loader/library.h"
#include "mpi_shim/loader/notice.h"

#include <dlfcn.h>
#include <stddef.h>

void *(*_Atomic fs_next_after_preload)(const char *name);

/* The shim has its own. */
__attribute__((weak)) void *fs_stand_in(const char *name)
{
    (void)name;
    return NULL;
}

void *fs_next_symbol(const char *name)
{
    const struct fs_mpi mpi = fs_mpi_require();
    void *symbol = fs_next_after_preload ? fs_next_after_preload(name) : dlsym(RTLD_NEXT, name);
    /* Nothing follows us if MPI was loaded first, or with RTLD_LOCAL. */
    if (!symbol)
        symbol = fs_mpi_symbol(mpi, name);
    if (!symbol)
        symbol = fs_stand_in(name);
    if (!symbol)
        fs_loader_fail("the program called %s, which %s does not have", name, mpi.path);
    return symbol;
}
