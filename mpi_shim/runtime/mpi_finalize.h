/* Work that has to be done when the program ends MPI. */
#ifndef FARSIDE_RUNTIME_MPI_FINALIZE_H
#define FARSIDE_RUNTIME_MPI_FINALIZE_H

#include <stdbool.h>

/* Calls `action` at the start of MPI_Finalize, while MPI still works; the latest comes first. */
void fs_at_mpi_finalize(void (*action)(void));

/* Collective over the job. Sees to it that its ranks get through MPI_Finalize, after the actions
 * that are registered later. */
void fs_guard_mpi_finalize(void);

#endif
