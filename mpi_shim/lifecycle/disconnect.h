/* Getting MPICH 4 over TCP through MPI_Finalize, where its ranks disconnect from each other. */
#ifndef FARSIDE_LIFECYCLE_DISCONNECT_H
#define FARSIDE_LIFECYCLE_DISCONNECT_H

/* Collective over the job. Sees to it that its ranks get through MPI_Finalize, after the actions
 * that are registered later. */
void fs_guard_disconnect(void);

#endif
