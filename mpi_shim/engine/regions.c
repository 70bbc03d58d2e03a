#include "mpi_shim/engine/regions.h"

#include "mpi_shim/engine/arena.h"
#include "mpi_shim/engine/exposure.h"
#include "strided/cursor.h"

#include <string.h>

/* How many regions start at or below an address. */
static int64_t count_up_to(const struct fs_region *regions, int64_t count, int64_t address)
{
    int64_t below = 0;
    while (below < count) {
        const int64_t middle = (below + count) / 2;
        if (regions[middle].start <= address)
            below = middle + 1;
        else
            count = middle;
    }
    return below;
}

/* Mates that can see the control block must be able to see the table too. */
static bool grow(struct fs_engine_window *window)
{
    struct fs_control *control = window->control;
    const int64_t capacity = 2 * control->regions_capacity + 16;
    const int64_t bytes = capacity * (int64_t)sizeof(struct fs_region);
    void *larger =
        window->own.control >= 0 ? fs_arena_allocate(bytes, 0) : fs_memory_allocate(bytes, 0);
    if (!larger)
        return false;
    if (control->regions_count)
        memcpy(larger, (void *)control->regions_address,
               control->regions_count * sizeof(struct fs_region));
    fs_regions_free(control);
    control->regions_address = (intptr_t)larger;
    control->regions_capacity = capacity;
    return true;
}

static bool insert(struct fs_engine_window *window, struct fs_region region)
{
    struct fs_control *control = window->control;
    if (control->regions_count == control->regions_capacity && !grow(window))
        return false;
    struct fs_region *regions = (struct fs_region *)control->regions_address;
    const int64_t count = control->regions_count;
    int64_t at = count_up_to(regions, count, region.start);
    /* An empty region overlaps nothing. It goes before a real one that starts with it. */
    while (region.start == region.end && at > 0 && regions[at - 1].start == region.start)
        at--;
    for (int64_t i = 0; i < count; i++)
        if (fs_max(regions[i].start, region.start) < fs_min(regions[i].end, region.end))
            return false;
    memmove(&regions[at + 1], &regions[at], (count - at) * sizeof *regions);
    regions[at] = region;
    control->regions_count++;
    return true;
}

bool fs_regions_attach(struct fs_window *window, void *base, int64_t size)
{
    struct fs_engine_window *own = fs_engine_window(window);
    fs_futex_lock(&own->control->regions_lock);
    const bool done = insert(own, (struct fs_region){(intptr_t)base, (intptr_t)base + size});
    fs_futex_unlock(&own->control->regions_lock);
    return done;
}

bool fs_regions_detach(struct fs_window *window, const void *base)
{
    struct fs_control *control = fs_engine_window(window)->control;
    fs_futex_lock(&control->regions_lock);
    struct fs_region *regions = (struct fs_region *)control->regions_address;
    const int64_t after = count_up_to(regions, control->regions_count, (intptr_t)base);
    const bool found = after > 0 && regions[after - 1].start == (intptr_t)base;
    if (found)
        memmove(&regions[after - 1], &regions[after],
                (control->regions_count-- - after) * sizeof *regions);
    fs_futex_unlock(&control->regions_lock);
    return found;
}

void fs_regions_free(struct fs_control *control)
{
    fs_memory_release((void *)control->regions_address);
}

/* A range may run on through adjacent regions. */
static bool covers(const struct fs_region *regions, int64_t count, int64_t start, int64_t size)
{
    int64_t end, at = count_up_to(regions, count, start) - 1;
    if (__builtin_add_overflow(start, size, &end))
        return false;
    while (at > 0 && regions[at].start == regions[at].end)
        at--;
    for (; at >= 0 && at < count && regions[at].start <= start && start < end; at++)
        start = fs_max(start, regions[at].end);
    return start >= end;
}

static bool covers_rows(const struct fs_region *regions, int64_t count, int64_t address,
                        const struct fs_layout *layout)
{
    struct fs_cursor cursor;
    fs_cursor_start(&cursor, (void *)address, layout);
    while (cursor.left > 0) {
        const struct fs_strip strip = fs_cursor_peek(&cursor);
        for (int64_t i = 0; i < strip.count; i++)
            if (!covers(regions, count, (intptr_t)fs_row(&strip.rows, i), strip.run))
                return false;
        fs_cursor_pass(&cursor, strip.run, strip.count);
    }
    return true;
}

bool fs_regions_cover(struct fs_control *control, int mate, int64_t address,
                      const struct fs_layout *layout)
{
    fs_futex_lock(&control->regions_lock);
    const struct fs_region *regions = mate == fs_node.mate
                                          ? (void *)control->regions_address
                                          : fs_node_map(mate, control->regions_address, 0);
    const int64_t count = control->regions_count,
                  low = (intptr_t)fs_at((void *)address, layout->low);
    int64_t span;
    const bool covered =
        count > 0 && !__builtin_sub_overflow(layout->high, layout->low, &span) &&
        (covers(regions, count, low, span) || covers_rows(regions, count, address, layout));
    fs_futex_unlock(&control->regions_lock);
    return covered;
}
