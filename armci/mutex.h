/* What the rest of the library needs of the mutexes. */
#ifndef FARSIDE_ARMCI_MUTEX_H
#define FARSIDE_ARMCI_MUTEX_H

void fs_mutexes_start(void);
/* Forgets the sets that the program has not destroyed. Their memory goes with the allocations. */
void fs_mutexes_stop(void);

#endif
