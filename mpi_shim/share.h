/* How libarmci finds the shim's runtime, so that a process which loads both has one engine. */
#ifndef FARSIDE_SHARE_H
#define FARSIDE_SHARE_H

#include "config.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/window.h"

/* Opens the shim's runtime once more, or returns null if the shim is not in effect. `version` is
 * the caller's PACKAGE_VERSION: the structure is private, so the two must be the same release. */
FS_PUBLIC const struct fs_runtime *farside_shared_runtime(const char *version);

#endif
