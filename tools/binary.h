/* Reads a program or a shared library without running it. */
#ifndef FARSIDE_TOOLS_BINARY_H
#define FARSIDE_TOOLS_BINARY_H

#include "mpi_shim/loader/abi_kind.h"

#include <stddef.h>

struct binary {
    const char *path, *bytes;
    size_t size;
};

/* False if it cannot be read, or is not 64-bit ELF. A damaged file has what can still be read. */
bool binary_open(struct binary *binary, const char *path);
void binary_close(struct binary *binary);

bool binary_is_for_this_processor(const struct binary *binary);
/* Whether a program is started by the dynamic loader. */
bool binary_is_dynamic(const struct binary *binary);

/* Among its global symbols. The second takes a start of a name in any letter case, as Fortran
 * needs. */
bool binary_defines(const struct binary *binary, const char *name);
bool binary_imports(const struct binary *binary, const char *start);

/* Among its constants, which stay when the symbols are stripped. */
bool binary_has_text(const struct binary *binary, const char *text);

/* FS_ABIS if it is not an MPI library that this processor can load. */
enum fs_abi abi_of_file(const char *path);

#endif
