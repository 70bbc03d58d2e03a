/* The lines arrive in private memory, so no slot of the cache is held while the network works. */
#include "mpi_shim/engine/cache/fill.h"

#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

struct fill {
    struct fs_arrival arrival;
    struct fs_window *window;
    int rank;
    fs_stamp stamp;
    struct fs_misses misses;
    char *lines; /* one after another; only the last can be short */
    void *result;
    struct fs_layout result_layout;
    int64_t bytes;
    int64_t unsent; /* of the lines, because their old copies were right */
    fs_offset lists[];
};

static int64_t index_of(const struct fs_miss *miss) { return fs_line_index(&miss->piece); }

static int by_line(const void *a, const void *b) { return fs_order(index_of(a), index_of(b)); }

static bool is_first_of_its_line(const struct fs_misses *misses, const struct fs_miss *miss)
{
    return miss == misses->list || index_of(miss) != index_of(miss - 1);
}

static struct fs_strip whole_line(const struct fs_window *window, int rank, int64_t index)
{
    const int64_t start = index * FS_LINE_BYTES;
    return fs_strip_flat(fs_at(NULL, start),
                         fs_min(FS_LINE_BYTES, fs_member_size(window, rank) - start));
}

int64_t fs_fill_plan(const struct fs_window *window, int rank, struct fs_misses *misses)
{
    qsort(misses->list, misses->count, sizeof *misses->list, by_line);
    int64_t bytes = 0;
    for (const struct fs_miss *miss = misses->list; miss < misses->list + misses->count; miss++)
        if (is_first_of_its_line(misses, miss))
            bytes += whole_line(window, rank, index_of(miss)).run;
    return bytes - misses->bytes;
}

static void take(struct fs_arrival *arrival, const char *data, int64_t bytes, bool is_last)
{
    struct fill *fill = (struct fill *)arrival;
    const struct fs_misses *misses = &fill->misses;
    if (!data)
        fill->unsent += bytes;
    if (!is_last)
        return;
    /* Without the cache, only the bytes that were asked for would have travelled. */
    fill->window->cache.bytes_saved += fs_min(fill->unsent, misses->bytes);
    const char *line = NULL;
    for (const struct fs_miss *miss = misses->list; miss < misses->list + misses->count; miss++) {
        if (is_first_of_its_line(misses, miss)) {
            const struct fs_strip whole = whole_line(fill->window, fill->rank, index_of(miss));
            line = line ? line + FS_LINE_BYTES : fill->lines;
            fs_lines_write(fs_line_name_of(fill->window, fill->rank, index_of(miss)),
                           fill->window->number, &whole, fill->stamp, line);
        }
        fs_piece_pack(&miss->piece, line, misses->packed + miss->position);
    }
    if (!fs_layout_is_contiguous(&fill->result_layout)) {
        fs_unpack(fill->result, &fill->result_layout, misses->packed, fill->bytes);
        free(misses->packed);
    }
    free(misses->list);
    free(fill->lines);
    free(fill);
}

fs_ticket fs_fill(struct fs_window *window, const struct fs_transfer *get, struct fs_misses misses)
{
    fs_offset *starts = fs_realloc(NULL, 2 * misses.count, sizeof *starts);
    fs_offset *lengths = starts + misses.count;
    int64_t count = 0;
    for (const struct fs_miss *miss = misses.list; miss < misses.list + misses.count; miss++)
        if (is_first_of_its_line(&misses, miss)) {
            fs_lines_announce(fs_line_name_of(window, get->rank, index_of(miss)), window->number);
            starts[count] = index_of(miss) * FS_LINE_BYTES;
            lengths[count++] = whole_line(window, get->rank, index_of(miss)).run;
        }
    struct fs_layout lines, flat;
    fs_layout_list(&lines, starts, lengths, 0, count);
    fs_layout_contiguous(&flat, lines.size);

    const size_t size = sizeof(struct fill) + fs_layout_list_bytes(get->result_layout);
    const int64_t held = (int64_t)(size + misses.count * sizeof *misses.list) + 2 * lines.size;
    struct fill *fill = fs_realloc(NULL, 1, size);
    *fill = (struct fill){.arrival = {take, held},
                          .window = window,
                          .rank = get->rank,
                          .stamp = fs_lines_stamp(),
                          .misses = misses,
                          .lines = fs_realloc(NULL, 1, lines.size),
                          .result = get->result,
                          .bytes = get->target->size};
    fs_layout_copy(&fill->result_layout, get->result_layout, fill->lists);
    fs_engine_window(window)->has_lines = true;
    const struct fs_transfer whole = {.action = FS_GET,
                                      .op = FS_NO_OP,
                                      .element = FS_OPAQUE,
                                      .urgency = get->urgency,
                                      .rank = get->rank,
                                      .target = &lines,
                                      .result_layout = &flat,
                                      .result = fill->lines};
    const fs_ticket ticket = fs_stream_guess(window, &whole, &fill->arrival);
    free(starts);
    return ticket;
}
