/* Cutting an atomic transfer at the boundaries of the locks that guard its target. Every atomic on
 * an address takes the same lock, whichever window, rank or path it comes through. */
#ifndef FARSIDE_ENGINE_MEMORY_STRIPES_H
#define FARSIDE_ENGINE_MEMORY_STRIPES_H

#include "mpi_shim/engine/memory/node_map.h"
#include "strided/cursor.h"

static inline uint64_t fs_stripe_of(const char *address)
{
    return (uintptr_t)address / FS_STRIPE_BYTES;
}

static inline struct fs_futex *fs_stripe_lock(int mate, const char *address)
{
    return &fs_node_arena(mate)->stripes[fs_stripe_of(address) % FS_STRIPE_LOCKS];
}

/* Shortens a strip of the owner's addresses to the leading elements that share one stripe. */
static inline void fs_stripe_clip(struct fs_strip *strip, int element_size)
{
    char *first = fs_row(&strip->rows, 0);
    const int64_t within = (int64_t)((uintptr_t)first % FS_STRIPE_BYTES);
    const int64_t room = FS_STRIPE_BYTES - within, last = strip->run - element_size;
    if (last >= room) {
        *strip = fs_strip_flat(first, (room + element_size - 1) / element_size * element_size);
    } else if (strip->rows.index) {
        int64_t count = 1;
        while (count < strip->count &&
               fs_stripe_of(fs_row(&strip->rows, count)) == fs_stripe_of(first) &&
               fs_stripe_of(fs_row(&strip->rows, count) + last) == fs_stripe_of(first))
            count++;
        strip->count = count;
    } else if (strip->rows.stride > 0) {
        strip->count = fs_min(strip->count, (room - 1 - last) / strip->rows.stride + 1);
    } else if (strip->rows.stride < 0) {
        strip->count = fs_min(strip->count, within / -strip->rows.stride + 1);
    }
}

#endif
