/* What a file's symbols tell about communication libraries that are linked into it. */
#ifndef FARSIDE_OBSERVE_SYMBOLS_H
#define FARSIDE_OBSERVE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Addresses as the linker gave them. */
struct fs_code_range {
    uint64_t start, end;
};

/* By its name: whether a function belongs to MPI, ARMCI, Global Arrays or a coarray runtime. */
bool fs_is_library_function(const char *name);
bool fs_has_symbol_table(const char *path);
/* The code of all such functions in a file, in no order, for the caller to free. There is none if
 * the file is stripped or cannot be read. */
struct fs_code_range *fs_library_functions(const char *path, size_t *count);

#endif
