/* Allocation from this rank's arena. Any thread may call. */
#ifndef FARSIDE_ENGINE_MEMORY_ARENA_H
#define FARSIDE_ENGINE_MEMORY_ARENA_H

#include <stdbool.h>
#include <stdint.h>

/* `size` bytes at `start`. */
void fs_arena_start(char *start, int64_t size);
/* Blocks that are still in use stay valid, and the result says whether there are any. */
bool fs_arena_stop(void);

/* Null if the arena has no room. `alignment` is a power of two, or 0. */
void *fs_arena_allocate(int64_t size, int64_t alignment);
/* The same, but as low as it fits at or beyond an address. `padding` more bytes are reserved after
 * the block, and must never be touched. */
void *fs_arena_allocate_from(int64_t address, int64_t size, int64_t padding, int64_t alignment);
/* The end of the highest block in use; null if there is no arena. */
void *fs_arena_top(void);
/* False if the arena did not give out this pointer. */
bool fs_arena_release(void *memory);

/* Moves the filled parts of large blocks to huge pages, if it is time to look for such parts. */
void fs_arena_collapse(void);
/* The same for at most one huge page. Returns whether there was one. */
bool fs_arena_collapse_one(void);

/* From the arena if it has room, and otherwise private; null if there is neither. */
void *fs_memory_allocate(int64_t size, int64_t alignment);
void fs_memory_release(void *memory);

/* The arena stays locked from the first to the second. A child gets no more blocks, and those that
 * it releases keep their pages, which are the parent's. */
void fs_arena_before_fork(void);
void fs_arena_after_fork(bool in_child);

#endif
