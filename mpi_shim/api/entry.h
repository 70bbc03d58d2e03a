/* Defining MPI's functions. Each gets its MPI_ and its PMPI_ name, since Fortran bindings and
 * profiling tools call the second. What the shim does not serve goes on to the next library.
 *
 * The header that we compile with may be older than the library that is loaded, so each function is
 * declared here too. */
#ifndef FARSIDE_API_ENTRY_H
#define FARSIDE_API_ENTRY_H

#include "mpi_shim/api/timed/pass.h"
#include "mpi_shim/runtime/explanation.h"

#define FS_ONE_ENTRY(function, name, parameters, arguments, prologue, serves, result) \
    FS_PUBLIC int function parameters;                                                \
    int function parameters                                                           \
    {                                                                                 \
        __attribute__((unused)) const char *call = name;                              \
        prologue;                                                                     \
        return (serves) ? (result) : FS_PASS(function) arguments;                     \
    }

#define FS_ENTRIES(name, ...)                           \
    FS_ONE_ENTRY(MPI_##name, "MPI_" #name, __VA_ARGS__) \
    FS_ONE_ENTRY(PMPI_##name, "MPI_" #name, __VA_ARGS__)

/* Returns `result` if `serves`. Both may use `call`, the function's name. */
#define FS_ENTRY(name, parameters, arguments, serves, result) \
    FS_ENTRIES(name, parameters, arguments, (void)0, serves, result)

/* For a function with a parameter `win`, served if that is one of ours: `w`. */
#define FS_WINDOW_ENTRY(name, parameters, arguments, result)                          \
    FS_ENTRIES(name, parameters, arguments, struct fs_win *w = fs_win_claim(&win), w, \
               fs_keep_frame(result))

#endif
