/* The thread level with which MPI is started. */
#ifndef FARSIDE_LIFECYCLE_THREAD_LEVEL_H
#define FARSIDE_LIFECYCLE_THREAD_LEVEL_H

#include <stdbool.h>

/* The level to ask of the MPI library, when the program has asked for `required`. */
int fs_thread_level_for(int required);

/* Whether the program itself asked for MPI_THREAD_MULTIPLE. */
bool fs_program_is_threaded(void);

/* The MPI library has just started, and the wrapper has not yet returned to the program. */
extern bool fs_is_inside_mpi_init;

#endif
