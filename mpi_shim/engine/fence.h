/* The last step of a fence, in a window that has gates. */
#ifndef FARSIDE_ENGINE_FENCE_H
#define FARSIDE_ENGINE_FENCE_H

#include "mpi_shim/window.h"

/* As `pass_fence` in struct fs_sync_ops. */
void fs_fence_pass(struct fs_window *common, const char *call);

#endif
