/* The workaround for FS_QUIRK_SHARED_FILE_NAME.
 *
 * Open MPI 4 names a window's shared file after the host, the job and a communicator's number,
 * which disjoint groups can have in common. Two that create windows at once then get each other's
 * memory. So on that library a group first takes a lock on each of its hosts. */
#ifndef FARSIDE_NATIVE_CREATION_LOCK_H
#define FARSIDE_NATIVE_CREATION_LOCK_H

#include <mpi.h>

/* Collective. Returns when no other group that shares a host with this one holds the lock. */
int fs_creation_lock(MPI_Comm comm);
/* Takes what fs_creation_lock returned, once every member has its window. */
void fs_creation_unlock(int lock);

#endif
