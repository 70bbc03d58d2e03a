/* The builds that an installation has, one for each ABI, and which of them a helper should be. */
#ifndef FARSIDE_TOOLS_BUILDS_H
#define FARSIDE_TOOLS_BUILDS_H

#include "mpi_shim/loader/abi_kind.h"

bool build_exists(enum fs_abi abi);
/* The names of those that do, such as "mpich, openmpi". */
const char *build_names(void);

/* These fail if the file is missing. */
char *build_library(enum fs_abi abi, const char *name);
char *build_helper(enum fs_abi abi, const char *command);

struct choice {
    enum fs_abi abi;
    const char *library; /* null for the one that the build was configured with */
};

/* A helper is no program of the user's, so it has no MPI of its own. It takes the launcher's.
 * `option` is null, or the value of --mpi: an ABI's name or a library's path. */
struct choice choose_mpi(const char *option);

#endif
