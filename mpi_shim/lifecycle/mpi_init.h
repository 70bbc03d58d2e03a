/* Both libraries wrap MPI_Init and MPI_Init_thread, to raise the thread level for the progress
 * thread. */
#ifndef FARSIDE_LIFECYCLE_MPI_INIT_H
#define FARSIDE_LIFECYCLE_MPI_INIT_H

#include <stdatomic.h>

/* Each library defines these two hooks. One start of MPI may pass through several wrappers, and so
 * call a hook more than once. */
void fs_before_mpi_init(void);
void fs_after_mpi_init(void);

/* MPI_Init has been called, but by the shim, for a program that has only sessions. If the program
 * calls it after all, it takes that world over. */
extern atomic_bool fs_world_is_hidden;

#endif
