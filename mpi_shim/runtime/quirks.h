/* Which entries of quirks.def hold for the MPI library that this process has loaded. */
#ifndef FARSIDE_RUNTIME_QUIRKS_H
#define FARSIDE_RUNTIME_QUIRKS_H

#include "mpi_shim/runtime/abi.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum fs_quirk {
#define QUIRK(name, library, versions, fault, workaround) FS_QUIRK_##name,
#include "mpi_shim/runtime/quirks.def"
#undef QUIRK
    FS_QUIRKS
};

struct fs_library {
    enum fs_family family;
    int version; /* 100 * major + minor, or 0 if it is not known */
    bool on_ucx; /* MPICH's ch4:ucx device */
};

/* Reads the text of MPI_Get_library_version. A library that it does not recognise is taken for a
 * derivative of `family`. */
struct fs_library fs_library_parse(const char *description, enum fs_family family);
bool fs_library_has_quirk(struct fs_library library, enum fs_quirk quirk);

/* These three are about the loaded library, and work before MPI_Init too. */
struct fs_library fs_loaded_library(void);
bool fs_has_quirk(enum fs_quirk quirk);
void fs_quirks_print(FILE *out);

#endif
