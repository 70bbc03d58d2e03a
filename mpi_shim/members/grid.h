/* A value for each rank, in a few dozen bytes, for values that follow a block distribution.
 *
 * Such a distribution arranges the ranks in a grid. Along each axis the blocks have one length,
 * apart from a few runs: the longer ones at the start, a short one at the end, or empty ones. So a
 * rank's value depends only on which run it is in along each axis. */
#ifndef FARSIDE_MEMBERS_GRID_H
#define FARSIDE_MEMBERS_GRID_H

#include <stdint.h>

enum { FS_GRID_AXES = 4, FS_GRID_CUTS = 3 };

struct fs_grid_axis {
    uint32_t length;             /* 0 for the last axis, which takes the remaining ranks */
    uint32_t cuts[FS_GRID_CUTS]; /* where a new run starts; UINT32_MAX if unused */
    uint32_t stride;             /* between the values of neighbouring runs */
};

struct fs_grid {
    struct fs_grid_axis axes[FS_GRID_AXES]; /* the first is the one that varies fastest */
    int64_t values[];
};

/* Null unless the values have that form. The caller frees it. */
struct fs_grid *fs_grid_fit(const int64_t *values, int count);

static inline uint32_t fs_grid_offset(const struct fs_grid_axis *axis, uint32_t position)
{
    return axis->stride * ((position >= axis->cuts[0]) + (position >= axis->cuts[1]) +
                           (position >= axis->cuts[2]));
}

static inline int64_t fs_grid_at(const struct fs_grid *grid, uint32_t rank)
{
    const struct fs_grid_axis *axis = grid->axes;
    uint32_t index = 0;
    for (; axis->length; rank /= axis->length, axis++)
        index += fs_grid_offset(axis, rank % axis->length);
    return grid->values[index + fs_grid_offset(axis, rank)];
}

#endif
