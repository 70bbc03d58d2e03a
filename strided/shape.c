/* Builds a layout piece by piece, falling back to a list where it is not regular. */
#include "strided/shape.h"

#include "strided/cursor.h"

#include <stdlib.h>

void fs_shape_init(struct fs_shape *shape, int64_t bytes)
{
    fs_layout_contiguous(&shape->layout, bytes);
    shape->offsets = shape->lengths = NULL;
    shape->runs = shape->capacity = 0;
}

void fs_shape_free(struct fs_shape *shape)
{
    free(shape->offsets);
    free(shape->lengths);
    fs_shape_init(shape, 0);
}

static bool grow(fs_offset **list, int64_t capacity)
{
    fs_offset *larger = realloc(*list, (size_t)capacity * sizeof *larger);
    if (larger)
        *list = larger;
    return larger != NULL;
}

static bool add_run(struct fs_shape *shape, int64_t offset, int64_t length)
{
    if (shape->runs == shape->capacity) {
        shape->capacity = fs_max(16, 2 * shape->capacity);
        if (!grow(&shape->offsets, shape->capacity) || !grow(&shape->lengths, shape->capacity))
            return false;
    }
    shape->offsets[shape->runs] = offset;
    shape->lengths[shape->runs++] = length;
    return true;
}

static int64_t count_runs(const struct fs_layout *layout)
{
    int64_t runs = fs_max(1, layout->listed);
    for (int i = 0; i < layout->levels; i++)
        runs *= layout->level[i].count;
    return runs;
}

bool fs_shape_append(struct fs_shape *shape, const struct fs_layout *layout, int64_t displacement)
{
    if (count_runs(layout) > FS_MAX_RUNS - shape->runs)
        return false;
    struct fs_cursor cursor;
    fs_cursor_start(&cursor, fs_at(NULL, displacement), layout);
    while (cursor.left > 0) {
        const struct fs_strip strip = fs_cursor_peek(&cursor);
        for (int64_t i = 0; i < strip.count; i++)
            if (!add_run(shape, (intptr_t)fs_row(&strip.rows, i), strip.run))
                return false;
        fs_cursor_pass(&cursor, strip.run, strip.count);
    }
    return true;
}

static bool lengths_equal(const struct fs_shape *shape)
{
    for (int64_t i = 1; i < shape->runs; i++)
        if (shape->lengths[i] != shape->lengths[0])
            return false;
    return true;
}

static bool evenly_spaced(const struct fs_shape *shape)
{
    for (int64_t i = 2; i < shape->runs; i++)
        if (shape->offsets[i] - shape->offsets[i - 1] != shape->offsets[1] - shape->offsets[0])
            return false;
    return true;
}

static bool continues(const struct fs_shape *shape, int64_t first, int64_t second)
{
    return shape->offsets[first] + shape->lengths[first] == shape->offsets[second];
}

/* One kernel call covers any number of equal runs, so a few joins are not worth losing that. */
static void join_adjacent(struct fs_shape *shape)
{
    int64_t joins = 0, last = 0;
    for (int64_t i = 1; i < shape->runs; i++)
        joins += continues(shape, i - 1, i);
    if (2 * joins < shape->runs && lengths_equal(shape))
        return;
    for (int64_t i = 1; i < shape->runs; i++) {
        if (continues(shape, last, i)) {
            shape->lengths[last] += shape->lengths[i];
        } else {
            shape->offsets[++last] = shape->offsets[i];
            shape->lengths[last] = shape->lengths[i];
        }
    }
    shape->runs = last + 1;
}

bool fs_shape_finish(struct fs_shape *shape)
{
    if (shape->runs == 0)
        return true;
    join_adjacent(shape);
    const int64_t runs = shape->runs, run = shape->lengths[0], first = shape->offsets[0];
    const bool uniform = lengths_equal(shape);
    if (!uniform || !evenly_spaced(shape)) {
        fs_layout_list(&shape->layout, shape->offsets, uniform ? NULL : shape->lengths, run, runs);
        return true;
    }
    const int64_t stride = runs > 1 ? shape->offsets[1] - first : 0;
    fs_shape_free(shape);
    fs_layout_contiguous(&shape->layout, run);
    fs_layout_shift(&shape->layout, first);
    return fs_layout_repeat(&shape->layout, runs, stride);
}

static bool flatten(struct fs_shape *shape)
{
    struct fs_shape flat;
    fs_shape_init(&flat, 0);
    const bool done = fs_shape_append(&flat, &shape->layout, 0) && fs_shape_finish(&flat);
    fs_shape_free(shape);
    *shape = flat;
    return done;
}

bool fs_shape_repeat(struct fs_shape *shape, int64_t count, int64_t stride)
{
    if (count > 1 && shape->layout.levels >= FS_MAX_LEVELS - 1 && !flatten(shape))
        return false;
    return fs_layout_repeat(&shape->layout, count, stride);
}
