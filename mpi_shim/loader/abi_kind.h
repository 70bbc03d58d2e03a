/* The binary interfaces that MPI libraries have. A build of Farside serves all libraries of one. */
#ifndef FARSIDE_LOADER_ABI_KIND_H
#define FARSIDE_LOADER_ABI_KIND_H

#include "config.h"

#include <stdbool.h>

/* FS_BUILT_ABI, from configure, is this build's. */
enum fs_abi { FS_ABI_MPICH, FS_ABI_OPENMPI, FS_ABI_STANDARD, FS_ABI_OTHER, FS_ABIS };

/* As folders, options and pkg-config modules spell it, and as a sentence does. */
extern const char *const fs_abi_name[FS_ABIS], *const fs_abi_title[FS_ABIS];

/* Every MPI library defines this function. No part of Farside does, nor a profiling tool. */
#define FS_MARK_OF_MPI "PMPI_Comm_rank"

/* The ABI of the library at `path`, of whose symbols `defines` knows. */
enum fs_abi fs_abi_of(const char *path, bool (*defines)(void *library, const char *symbol),
                      void *library);

/* The message about an ABI that is not installed. It takes the ABI's title, the path of
 * the library that has it, and the title of this build's. */
#define FS_NO_BUILD_FORMAT                                                                   \
    "there is no build for %s (%s) in this installation, which was built for %s; configure " \
    "Farside again, and name that MPI's mpicc in --with-other-mpis"

#endif
