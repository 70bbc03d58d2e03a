/* Open MPI 4 names a window's shared file after the host, the job and a communicator's number,
 * which disjoint groups can have in common. Two that create windows at once then get each other's
 * memory. So on that library they take turns, host by host. */
#ifndef FARSIDE_NATIVE_TURN_H
#define FARSIDE_NATIVE_TURN_H

#include <mpi.h>

/* Collective. Returns when no other group that shares a host with this one has its turn. */
int fs_turn_take(MPI_Comm comm);
/* Takes what fs_turn_take returned, once every member has its window. */
void fs_turn_end(int turn);

#endif
