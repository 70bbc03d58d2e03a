/* Finds a grid's axes from the values alone, the fastest first. Along an axis, each position stands
 * for a slice: the consecutive ranks that the faster axes span. */
#include "mpi_shim/members/grid.h"

#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <string.h>

struct slices {
    const int64_t *values;
    int64_t count, width; /* in ranks; the last slice may be narrower */
};

/* The first position from `at` on whose slice differs from the one before; 0 if there is none. */
static uint32_t next_change(struct slices slices, int64_t at)
{
    for (; at * slices.width < slices.count; at++) {
        const int64_t *slice = slices.values + at * slices.width;
        const int64_t width = fs_min(slices.width, slices.count - at * slices.width);
        if (memcmp(slice, slice - slices.width, width * sizeof *slice) != 0)
            return (uint32_t)at;
    }
    return 0;
}

/* Returns false if an axis of this length would need too many cuts. */
static bool cut(struct fs_grid_axis *axis, uint32_t length, struct slices slices)
{
    *axis = (struct fs_grid_axis){.length = length};
    memset(axis->cuts, 0xff, sizeof axis->cuts);
    for (uint32_t at = 0; (at = next_change(slices, at + 1));) {
        const uint32_t position = length ? at % length : at;
        int index = 0;
        while (index < FS_GRID_CUTS && axis->cuts[index] < position)
            index++;
        if (position == 0 || (index < FS_GRID_CUTS && axis->cuts[index] == position))
            continue;
        if (axis->cuts[FS_GRID_CUTS - 1] != UINT32_MAX)
            return false;
        memmove(&axis->cuts[index + 1], &axis->cuts[index],
                (FS_GRID_CUTS - 1 - index) * sizeof *axis->cuts);
        axis->cuts[index] = position;
    }
    return true;
}

static uint32_t runs_of(const struct fs_grid_axis *axis)
{
    uint32_t runs = 1;
    for (int i = 0; i < FS_GRID_CUTS; i++)
        runs += axis->cuts[i] != UINT32_MAX;
    return runs;
}

/* The first row has few changes, and the second mostly begins with one. So those are the lengths to
 * try. The axes may have `most_cells` combinations of runs. */
// NOLINTNEXTLINE(misc-no-recursion): once for each axis
static bool find_axes(struct fs_grid_axis *axis, int axes_left, int64_t most_cells,
                      struct slices slices)
{
    if (cut(axis, 0, slices) && runs_of(axis) <= most_cells)
        return true;
    uint32_t length = 1;
    for (int i = 0; i <= FS_GRID_CUTS && axes_left > 1; i++) {
        if (!(length = next_change(slices, length + 1)))
            break;
        const struct slices rows = {slices.values, slices.count, slices.width * length};
        if (cut(axis, length, slices) &&
            find_axes(axis + 1, axes_left - 1, most_cells / runs_of(axis), rows))
            return true;
    }
    return false;
}

/* The lowest rank that has the value at `index`. It may be past the last rank. */
static int64_t first_rank(const struct fs_grid_axis *axis, uint32_t index)
{
    int64_t rank = 0;
    for (int64_t width = 1; width > 0; width *= axis->length, axis++) {
        const uint32_t run = index / axis->stride % runs_of(axis);
        rank += run ? axis->cuts[run - 1] * width : 0;
    }
    return rank;
}

struct fs_grid *fs_grid_fit(const int64_t *values, int count)
{
    struct fs_grid_axis axes[FS_GRID_AXES] = {{0}};
    /* Any few values form a grid, but then it is no smaller than they are. */
    if (!find_axes(axes, FS_GRID_AXES, count / 2, (struct slices){values, count, 1}))
        return NULL;
    uint32_t cells = 1;
    for (int i = 0; i == 0 || axes[i - 1].length; i++) {
        axes[i].stride = cells;
        cells *= runs_of(&axes[i]);
    }
    struct fs_grid *grid = fs_calloc(1, sizeof *grid + cells * sizeof *grid->values);
    memcpy(grid->axes, axes, sizeof axes);
    for (uint32_t index = 0; index < cells; index++) {
        const int64_t rank = first_rank(axes, index);
        grid->values[index] = rank < count ? values[rank] : 0;
    }
    return grid;
}
