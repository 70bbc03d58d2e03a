/* The MPI library that this process has loaded, at its start or later with dlopen. */
#ifndef FARSIDE_LOADER_LIBRARY_H
#define FARSIDE_LOADER_LIBRARY_H

#include "mpi_shim/loader/abi_kind.h"

struct fs_mpi {
    void *handle; /* null if the process has no MPI */
    const char *path;
    enum fs_abi abi;
};

/* The first that was loaded, whatever its ABI. */
struct fs_mpi fs_mpi_find(void);

/* The same, for code that is about to call it. This ends the process if it has an MPI of another
 * ABI than this build's. A process that has none gets the one that Farside was configured with. */
struct fs_mpi fs_mpi_require(void);

/* A definition in that library or its bindings, even ones loaded with RTLD_LOCAL; or null. */
void *fs_mpi_symbol(struct fs_mpi mpi, const char *name);

/* A function that only some releases have, or null. It is looked up once for each place. */
#define FS_OPTIONAL(name)                                   \
    __extension__({                                         \
        static void *_Atomic symbol;                        \
        static _Atomic bool is_known;                       \
        if (!is_known) {                                    \
            symbol = fs_mpi_symbol(fs_mpi_require(), name); \
            is_known = true;                                \
        }                                                   \
        (void *)symbol;                                     \
    })

#endif
