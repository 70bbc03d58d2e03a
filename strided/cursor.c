/* Moves a cursor through its layout, and copies between a cursor and a strip. */
#include "strided/cursor.h"

static inline void next_line(struct fs_cursor *cursor)
{
    const struct fs_layout *layout = cursor->layout;
    cursor->row = 0;
    for (int i = layout->listed ? 0 : 1; i < layout->levels; i++) {
        const struct fs_level *level = &layout->level[i];
        if (++cursor->position[i] < level->count) {
            cursor->line = fs_at(cursor->line, level->stride);
            return;
        }
        cursor->position[i] = 0;
        cursor->line = fs_at(cursor->line, -(level->count - 1) * level->stride);
    }
}

void fs_cursor_pass(struct fs_cursor *cursor, int64_t run, int64_t count)
{
    const struct fs_layout *layout = cursor->layout;
    const int64_t length = layout->lengths ? layout->lengths[cursor->row] : layout->run;
    cursor->left -= run * count;
    if (run != length) {
        cursor->within += run * count;
        if (cursor->within < length)
            return;
        cursor->within = 0;
        count = 1;
    }
    cursor->row += count;
    if (cursor->row == (layout->listed ? layout->listed : layout->level[0].count))
        next_line(cursor);
}

/* Views the first row of a strip as consecutive rows of a shorter length. */
static void subdivide(struct fs_strip *strip, int64_t run)
{
    if (strip->run != run)
        *strip = (struct fs_strip){{fs_row(&strip->rows, 0), run, NULL}, run, strip->run / run};
}

static void drop_rows(struct fs_strip *strip, int64_t count)
{
    strip->count -= count;
    if (strip->rows.index)
        strip->rows.index += count;
    else
        strip->rows.at = fs_at(strip->rows.at, count * strip->rows.stride);
}

static inline void exchange(struct fs_cursor *cursor, struct fs_strip strip, bool into_strip,
                            fs_kernel *kernel, const void *operand)
{
    int64_t within = 0;
    while (strip.count > 0) {
        struct fs_strip mine = fs_cursor_peek(cursor);
        struct fs_strip theirs =
            within ? fs_strip_flat(fs_at(fs_row(&strip.rows, 0), within), strip.run - within)
                   : strip;
        const int64_t run = fs_min(mine.run, theirs.run);
        subdivide(&mine, run);
        subdivide(&theirs, run);
        const int64_t count = fs_min(mine.count, theirs.count);
        if (into_strip)
            kernel(&theirs.rows, &mine.rows, run, count, operand);
        else
            kernel(&mine.rows, &theirs.rows, run, count, operand);

        fs_cursor_pass(cursor, run, count);
        if (run == strip.run) {
            drop_rows(&strip, count);
        } else if ((within += run * count) == strip.run) {
            within = 0;
            drop_rows(&strip, 1);
        }
    }
}

void fs_cursor_read(struct fs_cursor *cursor, struct fs_strip into, fs_kernel *kernel,
                    const void *operand)
{
    exchange(cursor, into, true, kernel, operand);
}

void fs_cursor_write(struct fs_cursor *cursor, struct fs_strip from, fs_kernel *kernel)
{
    exchange(cursor, from, false, kernel, NULL);
}

void fs_zip_by_strips(fs_kernel *kernel, const void *operand, void *dst,
                      const struct fs_layout *dst_layout, const void *src,
                      const struct fs_layout *src_layout, int64_t bytes)
{
    struct fs_cursor to, from;
    fs_cursor_start(&to, dst, dst_layout);
    fs_cursor_start(&from, src, src_layout);
    /* The two sides of a patch of three or more dimensions usually go line for line. */
    const int64_t run = dst_layout->run, count = dst_layout->level[0].count;
    const bool alike = src_layout->run == run && src_layout->level[0].count == count &&
                       !(dst_layout->listed | src_layout->listed);
    for (; alike && bytes > 0; bytes -= run * count) {
        kernel(&(struct fs_rows){to.line, dst_layout->level[0].stride, NULL},
               &(struct fs_rows){from.line, src_layout->level[0].stride, NULL}, run, count,
               operand);
        next_line(&to);
        next_line(&from);
    }
    while (bytes > 0) {
        struct fs_strip strip = fs_cursor_peek(&to);
        fs_strip_limit(&strip, bytes);
        fs_cursor_read(&from, strip, kernel, operand);
        fs_cursor_pass(&to, strip.run, strip.count);
        bytes -= fs_strip_bytes(&strip);
    }
}
