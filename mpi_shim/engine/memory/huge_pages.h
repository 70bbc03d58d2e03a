/* Moves the filled parts of large blocks to huge pages. The caller holds the arena's lock, except
 * where a function says otherwise. */
#ifndef FARSIDE_ENGINE_MEMORY_HUGE_PAGES_H
#define FARSIDE_ENGINE_MEMORY_HUGE_PAGES_H

#include "mpi_shim/engine/memory/chunks.h"

struct fs_huge_block;

/* Finds out whether an arena, which may be null, can have huge pages, and says so for the user.
 * It comes before the arena's first block, and needs no lock. */
const char *fs_huge_pages_start(char *arena, int64_t size);
/* Looks at no block again. They may still be removed. */
void fs_huge_pages_stop(void);

/* Starts to watch a new block. Null if it is too small, or huge pages are off. */
struct fs_huge_block *fs_huge_pages_add(struct fs_range block);
/* Takes what fs_huge_pages_add returned, when the block is freed. */
void fs_huge_pages_remove(struct fs_huge_block *block);

/* The time, if some block is due for a look, and otherwise 0. It needs no lock, and makes no system
 * call. */
int64_t fs_huge_pages_due(void);
/* Looks at the blocks that were due at `time`, until it has tried to collapse one huge page, which
 * takes about a millisecond. False if it found nothing to try. */
bool fs_huge_pages_step(int64_t time);

#endif
