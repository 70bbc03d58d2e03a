/* A layout says which bytes around a base address a transfer touches, and in what order.
 *
 * It is a leaf, repeated by nested (count, stride) levels. The leaf is one run of bytes or, for
 * irregular data, a list of runs. Layouts are normal by construction: they have no unit level and
 * no level that continues the one below it. */
#ifndef FARSIDE_STRIDED_LAYOUT_H
#define FARSIDE_STRIDED_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { FS_MAX_LEVELS = 12 };

/* May alias, so that a caller's array of pointers can serve as offsets from address 0. */
typedef int64_t __attribute__((may_alias)) fs_offset;
_Static_assert(sizeof(void *) == sizeof(fs_offset), "Farside needs a 64-bit platform");

struct fs_level {
    int64_t count, stride;
};

struct fs_layout {
    int64_t size;             /* bytes in all */
    int64_t low, high;        /* every byte lies in [base + low, base + high) */
    int64_t offset;           /* of the leaf */
    int64_t run;              /* the length of each run, unless `lengths` is set */
    int64_t listed;           /* entries in the list; 0 if the leaf is one run */
    const fs_offset *offsets; /* borrowed */
    const fs_offset *lengths; /* borrowed; none is 0 */
    int levels;
    struct fs_level level[FS_MAX_LEVELS]; /* innermost first; level[0] is valid even if unused */
};

static inline int64_t fs_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t fs_max(int64_t a, int64_t b) { return a > b ? a : b; }
/* As a comparison function of qsort's returns it. */
static inline int fs_order(int64_t a, int64_t b) { return (a > b) - (a < b); }
/* `unit` is a power of two. */
static inline int64_t fs_round_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) & -unit;
}

/* Bases may be null (MPI_BOTTOM) or belong to another process, so addresses add as integers. */
static inline char *fs_at(const void *base, int64_t offset)
{
    return (char *)((uintptr_t)base + (uintptr_t)offset);
}

static inline void fs_layout_contiguous(struct fs_layout *layout, int64_t bytes)
{
    layout->size = layout->high = layout->run = bytes;
    layout->low = layout->offset = layout->listed = 0;
    layout->offsets = layout->lengths = NULL;
    layout->levels = 0;
    layout->level[0] = (struct fs_level){1, 0};
}

static inline bool fs_layout_is_contiguous(const struct fs_layout *layout)
{
    return layout->levels == 0 && layout->listed == 0;
}

/* Whether two ranges of addresses share a byte. Neither is empty. */
static inline bool fs_ranges_overlap(const void *a, uint64_t a_bytes, const void *b,
                                     uint64_t b_bytes)
{
    return (uintptr_t)a - (uintptr_t)b + (a_bytes - 1) < b_bytes + (a_bytes - 1);
}

/* Whether the bounds of two layouts overlap, which they also do if the rows only interleave. */
static inline bool fs_layouts_may_overlap(const void *a_base, const struct fs_layout *a,
                                          const void *b_base, const struct fs_layout *b)
{
    return fs_ranges_overlap(fs_at(a_base, a->low), (uint64_t)a->high - (uint64_t)a->low,
                             fs_at(b_base, b->low), (uint64_t)b->high - (uint64_t)b->low);
}

/* Copies only the levels in use. Lists stay borrowed. */
static inline void fs_layout_assign(struct fs_layout *copy, const struct fs_layout *layout)
{
    memcpy(copy, layout, offsetof(struct fs_layout, level[1]));
    for (int i = 1; i < layout->levels; i++)
        copy->level[i] = layout->level[i];
}

static inline void fs_layout_shift(struct fs_layout *layout, int64_t bytes)
{
    layout->offset += bytes;
    layout->low += bytes;
    layout->high += bytes;
}

/* Repeats the whole layout. Returns false, leaving it unusable, if it then needs more than
 * FS_MAX_LEVELS levels or 63 bits. */
static inline bool fs_layout_repeat(struct fs_layout *layout, int64_t count, int64_t stride)
{
    if (count == 1)
        return true;
    if (count == 0 || layout->size == 0) {
        fs_layout_contiguous(layout, 0);
        return true;
    }
    int64_t reach, continued;
    int64_t *bound = stride < 0 ? &layout->low : &layout->high;
    if (__builtin_mul_overflow(count - 1, stride, &reach) ||
        __builtin_add_overflow(*bound, reach, bound) ||
        __builtin_mul_overflow(layout->size, count, &layout->size))
        return false;

    struct fs_level *top = &layout->level[layout->levels ? layout->levels - 1 : 0];
    if (fs_layout_is_contiguous(layout) && stride == layout->run)
        layout->run = layout->size;
    else if (layout->levels && !__builtin_mul_overflow(top->count, top->stride, &continued) &&
             continued == stride)
        top->count *= count;
    else if (layout->levels < FS_MAX_LEVELS)
        layout->level[layout->levels++] = (struct fs_level){count, stride};
    else
        return false;
    return true;
}

/* For sizes that are positive and cannot overflow, and a stride that is not negative. */
static inline void fs_layout_rows(struct fs_layout *layout, int64_t run, int64_t count,
                                  int64_t stride)
{
    fs_layout_contiguous(layout, run * count);
    if (count == 1 || stride == run)
        return;
    layout->run = run;
    layout->high = (count - 1) * stride + run;
    layout->levels = 1;
    layout->level[0] = (struct fs_level){count, stride};
}

/* From an ARMCI descriptor, whose counts must not be negative. Fails as fs_layout_repeat does. */
static inline bool fs_layout_strided(struct fs_layout *layout, const int *stride, const int *count,
                                     int levels)
{
    fs_layout_contiguous(layout, count[0]);
    for (int i = 0; i < levels; i++)
        if (!fs_layout_repeat(layout, count[i + 1], stride[i]))
            return false;
    return true;
}

/* From `listed` runs, at least one: each of lengths[i] bytes, or of `run` if `lengths` is null. */
void fs_layout_list(struct fs_layout *layout, const fs_offset *offsets, const fs_offset *lengths,
                    int64_t run, int64_t listed);

/* For keeping a layout after its lists are gone: the bytes that fs_layout_copy needs in `lists`. */
size_t fs_layout_list_bytes(const struct fs_layout *layout);
void fs_layout_copy(struct fs_layout *copy, const struct fs_layout *layout, fs_offset *lists);

/* Whether it is certain that no byte is touched twice. */
bool fs_layout_is_disjoint(const struct fs_layout *layout);

#endif
