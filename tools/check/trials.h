/* The trials of `farside check`. All are collective, and report through verdict.h. */
#ifndef FARSIDE_TOOLS_CHECK_TRIALS_H
#define FARSIDE_TOOLS_CHECK_TRIALS_H

#include "mpi_shim/window.h"

/* What libarmci asks of a back end. */
void try_backend(const struct fs_runtime *runtime);

/* Uses of the MPI library's windows that the native back end avoids, as libraries get them wrong.
 */
void try_library(void);

#endif
