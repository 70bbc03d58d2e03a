/* Which NUMA domain an arena's pages come from. */
#ifndef FARSIDE_ENGINE_MEMORY_NUMA_H
#define FARSIDE_ENGINE_MEMORY_NUMA_H

#include <stdint.h>

/* Has the pages of this shared memory come from the caller's domain while that has room, whichever
 * process touches them first. It does nothing unless the caller is bound within one domain, or if
 * the user has set a memory policy. */
void fs_prefer_own_domain(void *start, int64_t size);

#endif
