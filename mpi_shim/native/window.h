/* Making and unmaking native windows, as struct fs_backend describes it. */
#ifndef FARSIDE_NATIVE_WINDOW_H
#define FARSIDE_NATIVE_WINDOW_H

#include "mpi_shim/window.h"

struct fs_native_window {
    struct fs_window common;
    MPI_Win handle;
    void *memory; /* ours to free, if MPI did not allocate it */
    char *table;  /* the members' cells */
};

/* For FS_ALLOCATED memory. */
struct fs_window *fs_native_create(MPI_Comm comm, const struct fs_window_spec *spec);
void fs_native_destroy(struct fs_window *window);

/* Why the last creation failed on this rank, or "". */
const char *fs_native_failure(void);

#endif
