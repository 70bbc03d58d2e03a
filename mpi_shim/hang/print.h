/* The words of hang reports. They give ranks of MPI_COMM_WORLD, and not peers. */
#ifndef FARSIDE_HANG_PRINT_H
#define FARSIDE_HANG_PRINT_H

#include "mpi_shim/hang/graph.h"

/* One line, from what this rank knows by itself. */
void fs_print_own_wait(const struct fs_status *status);

fs_cycle_visitor fs_print_cycle;
/* A line for each group that is on no cycle, with the longest waits first. */
void fs_print_waits(const struct fs_wait_graph *graph);

/* Does so if FARSIDE_ON_TIMEOUT says so. */
void fs_end_job_after_timeout(void);

#endif
