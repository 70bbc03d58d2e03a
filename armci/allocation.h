/* Collective allocations: a window each, entered in the directory. */
#ifndef FARSIDE_ARMCI_ALLOCATION_H
#define FARSIDE_ARMCI_ALLOCATION_H

#include "armci/group.h"

/* Null on every member if one is out of memory. */
struct fs_window *fs_allocate(struct fs_group *group, int64_t bytes);
/* Collective, once every member has flushed and knows that the others have. */
void fs_deallocate(struct fs_window *window);

/* Frees the allocations that the program has not. */
void fs_allocations_stop(void);

#endif
