/* The progress thread where nothing announces an arrival. */
#ifndef FARSIDE_RUNTIME_PROGRESS_NAPPING_H
#define FARSIDE_RUNTIME_PROGRESS_NAPPING_H

#include "mpi_shim/runtime/progress/poller.h"

/* It polls on a timer, or without a pause. With no thread, the first still paces callers. */
extern const struct fs_thread_policy fs_napping, fs_spinning;

#endif
