/* The operations on layouts that are too long to be inline. */
#include "strided/layout.h"

#include <stdlib.h>
#include <string.h>

void fs_layout_list(struct fs_layout *layout, const fs_offset *offsets, const fs_offset *lengths,
                    int64_t run, int64_t listed)
{
    if (listed == 1) {
        fs_layout_contiguous(layout, lengths ? lengths[0] : run);
        fs_layout_shift(layout, offsets[0]);
        return;
    }
    int64_t low = INT64_MAX, high = INT64_MIN, size = 0;
    for (int64_t i = 0; i < listed; i++) {
        int64_t length = lengths ? lengths[i] : run;
        low = fs_min(low, offsets[i]);
        high = fs_max(high, offsets[i] + length);
        size += length;
    }
    fs_layout_contiguous(layout, run);
    layout->size = size;
    layout->low = low;
    layout->high = high;
    layout->listed = listed;
    layout->offsets = offsets;
    layout->lengths = lengths;
}

size_t fs_layout_list_bytes(const struct fs_layout *layout)
{
    return (size_t)layout->listed * sizeof(fs_offset) * (layout->lengths ? 2 : 1);
}

void fs_layout_copy(struct fs_layout *copy, const struct fs_layout *layout, fs_offset *lists)
{
    size_t bytes = (size_t)layout->listed * sizeof(fs_offset);
    fs_layout_assign(copy, layout);
    if (layout->offsets)
        copy->offsets = memcpy(lists, layout->offsets, bytes);
    if (layout->lengths)
        copy->lengths = memcpy(lists + layout->listed, layout->lengths, bytes);
}

/* Runs that ascend cannot overlap, and neither can a level that steps over all that is below it. */
bool fs_layout_is_disjoint(const struct fs_layout *layout)
{
    int64_t span = layout->run;
    for (int64_t i = 0, end = INT64_MIN; i < layout->listed; i++) {
        if (layout->offsets[i] < end)
            return false;
        end = layout->offsets[i] + (layout->lengths ? layout->lengths[i] : layout->run);
        span = end - layout->offsets[0];
    }
    for (int i = 0; i < layout->levels; i++) {
        int64_t step = llabs(layout->level[i].stride);
        if (step < span)
            return false;
        span += (layout->level[i].count - 1) * step;
    }
    return true;
}
