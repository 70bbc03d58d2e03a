/* The progress thread where a descriptor announces each arrival: it sleeps in the kernel. */
#ifndef FARSIDE_RUNTIME_PROGRESS_SLEEPING_H
#define FARSIDE_RUNTIME_PROGRESS_SLEEPING_H

#include "mpi_shim/runtime/progress/poller.h"

extern const struct fs_thread_policy fs_sleeping;

#endif
