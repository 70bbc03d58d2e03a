/* Saying that the shim is doing nothing, which a user could not tell from a job that it serves. */
#ifndef FARSIDE_API_STARTUP_UNUSED_H
#define FARSIDE_API_STARTUP_UNUSED_H

#include <stdatomic.h>

/* The program has asked for a window, or libarmci for the runtime. */
extern atomic_bool fs_shim_was_used;

/* Collective over MPI_COMM_WORLD, as MPI ends. */
void fs_say_if_unused(void);

#endif
