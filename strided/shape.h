/* A shape is a layout under construction, which owns its lists. Functions that return false ran
 * out of memory or past a limit; the shape can then only be freed. */
#ifndef FARSIDE_STRIDED_SHAPE_H
#define FARSIDE_STRIDED_SHAPE_H

#include "strided/layout.h"

enum { FS_MAX_RUNS = 1 << 27 };

struct fs_shape {
    struct fs_layout layout;
    fs_offset *offsets, *lengths;
    int64_t runs, capacity; /* while runs are being appended */
};

void fs_shape_init(struct fs_shape *shape, int64_t bytes);
void fs_shape_free(struct fs_shape *shape);

/* Always leaves one level spare, for the count of a transfer. */
bool fs_shape_repeat(struct fs_shape *shape, int64_t count, int64_t stride);

/* Concatenation: start empty, append layouts, and finish, which finds what regularity there is. */
bool fs_shape_append(struct fs_shape *shape, const struct fs_layout *layout, int64_t displacement);
bool fs_shape_finish(struct fs_shape *shape);

#endif
