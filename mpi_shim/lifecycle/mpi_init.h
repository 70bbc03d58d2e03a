/* Both libraries wrap MPI_Init and MPI_Init_thread, to raise the thread level for the progress
 * thread. */
#ifndef FARSIDE_LIFECYCLE_MPI_INIT_H
#define FARSIDE_LIFECYCLE_MPI_INIT_H

/* Each library defines these two hooks. One start of MPI may pass through several wrappers, and so
 * call a hook more than once. */
void fs_before_mpi_init(void);
void fs_after_mpi_init(void);

#endif
