/* Finds the program's own frame in a stack that starts inside a statically linked library. */
#ifndef FARSIDE_OBSERVE_CALLER_H
#define FARSIDE_OBSERVE_CALLER_H

#include "mpi_shim/observe/format/format.h"

/* A large program comes to one call through thousands of chains of callers, and the call then takes
 * several ways through a library. This drops the frames that would give each a row of its own.
 * The caller holds the lock of the figures. */
void fs_reduce_to_caller(struct fs_site *site);
/* Forgets the symbols that were read for that. */
void fs_callers_free(void);

#endif
