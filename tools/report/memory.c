/* The summary's code allocates through these. The libraries' own would end an MPI job. */
#include "mpi_shim/runtime/report.h"

#include <stdio.h>
#include <stdlib.h>

static void *or_exit(void *memory)
{
    if (!memory) {
        fputs("farside: out of memory; check `ulimit -v`\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *fs_calloc(size_t count, size_t size) { return or_exit(calloc(count ? count : 1, size)); }

void *fs_realloc(void *memory, size_t count, size_t size)
{
    return or_exit(reallocarray(memory, count ? count : 1, size));
}
