/* Cursors, strips and stripes, against naive loops. */
#include "mpi_shim/engine/memory/direct.h"
#include "mpi_shim/engine/memory/stripes.h"
#include "tests/unit/pattern.h"
#include "tests/unit/unit.h"

#include <string.h>

static struct pattern one, other;
static char source[2 * PATTERN_REACH], actual[sizeof source], expected[sizeof source];

static void prepare_memory(void)
{
    randomise(source, sizeof source);
    randomise(actual, sizeof actual);
    memcpy(expected, actual, sizeof actual);
}

/* Returns how many of the pattern's bytes have now been seen. */
static int verify_strip(const struct fs_strip *strip, const char *base, int seen)
{
    VERIFY_TRUE(strip->run > 0 && strip->count > 0 && seen + fs_strip_bytes(strip) <= one.size);
    for (int64_t row = 0; row < strip->count; row++)
        for (int64_t i = 0; i < strip->run; i++, seen++)
            VERIFY(fs_at(fs_row(&strip->rows, row), i) == fs_at(base, one.byte[seen]),
                   "byte %d is misplaced", seen);
    return seen;
}

START_TEST(strips_of_any_limit_visit_every_byte_in_order)
{
    FOR_ROUNDS(2000) {
        pattern_random(&one, 1);
        const char *base = one_in(2) ? NULL : source;
        struct fs_cursor cursor;
        fs_cursor_start(&cursor, base, &one.layout);
        for (int seen = 0; seen < one.size;) {
            struct fs_strip strip = fs_cursor_peek(&cursor);
            const int limit = between(1, one_in(2) ? 9 : 999);
            fs_strip_limit(&strip, limit);
            VERIFY_TRUE(fs_strip_bytes(&strip) <= limit);
            seen = verify_strip(&strip, base, seen);
            fs_cursor_pass(&cursor, strip.run, strip.count);
            VERIFY_TRUE(cursor.left == one.size - seen);
        }
    }
}
END_TEST

START_TEST(a_clipped_strip_has_whole_elements_under_one_lock)
{
    static const int units[] = {1, 4, 8, 12};
    FOR_ROUNDS(2000) {
        const int unit = ONE_OF(units);
        pattern_random(&one, unit);
        const int64_t on_the_boundary = one.byte[between(0, one.size - 1)];
        const char *base = fs_at(NULL, 8 * FS_STRIPE_BYTES - on_the_boundary);
        struct fs_cursor cursor;
        fs_cursor_start(&cursor, base, &one.layout);
        for (int seen = 0; seen < one.size;) {
            struct fs_strip strip = fs_cursor_peek(&cursor);
            fs_stripe_clip(&strip, unit);
            VERIFY_TRUE(strip.run % unit == 0);
            const int first = seen;
            seen = verify_strip(&strip, base, seen);
            for (int i = first; i < seen; i += unit)
                VERIFY(fs_stripe_of(fs_at(base, one.byte[i])) ==
                           fs_stripe_of(fs_at(base, one.byte[first])),
                       "the element at byte %d is under another lock", i);
            fs_cursor_pass(&cursor, strip.run, strip.count);
        }
    }
}
END_TEST

/* A sum shows a byte that is visited twice or never, and a copy the order of overlapping rows. */
START_TEST(unlike_layouts_zip_byte_for_byte)
{
    FOR_ROUNDS(3000) {
        pattern_random(&one, 1);
        pattern_random(&other, 1);
        const bool summing = one.size <= other.size && one_in(2);
        prepare_memory();
        for (int i = 0; i < one.size && i < other.size; i++) {
            char *to = &expected[PATTERN_REACH + one.byte[i]];
            *to = (char)((summing ? *to : 0) + source[PATTERN_REACH + other.byte[i]]);
        }
        if (one.size <= other.size)
            fs_apply(fs_kernel_for(FS_UINT8, summing ? FS_SUM : FS_REPLACE), NULL,
                     actual + PATTERN_REACH, &one.layout, source + PATTERN_REACH, &other.layout);
        else
            fs_extract(fs_kernel_copy(), actual + PATTERN_REACH, &one.layout,
                       source + PATTERN_REACH, &other.layout);
        VERIFY_TRUE(memcmp(actual, expected, sizeof actual) == 0);
    }
}
END_TEST

START_TEST(a_layout_streams_through_pieces_of_any_size)
{
    FOR_ROUNDS(1000) {
        pattern_random(&one, 1);
        prepare_memory();
        struct fs_cursor from, to;
        fs_cursor_start(&from, source + PATTERN_REACH, &one.layout);
        fs_cursor_start(&to, actual + PATTERN_REACH, &one.layout);
        for (int done = 0; done < one.size;) {
            char piece[256];
            const int bytes = between(1, (int)fs_min(sizeof piece, one.size - done));
            fs_cursor_read(&from, fs_strip_flat(piece, bytes), fs_kernel_copy(), NULL);
            fs_cursor_write(&to, fs_strip_flat(piece, bytes), fs_kernel_copy());
            for (int i = 0; i < bytes; i++, done++) {
                const int64_t at = PATTERN_REACH + one.byte[done];
                VERIFY(piece[i] == source[at], "byte %d was packed wrongly", done);
                expected[at] = source[at];
            }
        }
        VERIFY_TRUE(from.left == 0 && to.left == 0);
        VERIFY_TRUE(memcmp(actual, expected, sizeof actual) == 0);
    }
}
END_TEST

/* The owner's address only picks the locks, so it can put a boundary under any byte. */
START_TEST(an_atomic_transfer_is_whole_across_a_lock_boundary)
{
    static struct fs_arena_header header;
    static char fetched[PATTERN_BYTES];
    fs_node = (struct fs_node){.arenas = (char *)&header, .size = 1};
    FOR_ROUNDS(3000) {
        pattern_random(&one, 1);
        pattern_random(&other, 1);
        const struct pattern *from = other.size >= one.size && one_in(2) ? &other : &one;
        struct fs_layout flat;
        fs_layout_contiguous(&flat, one.size);
        const bool fetching = fs_layout_is_disjoint(&one.layout) && one_in(2);
        const struct fs_transfer transfer = {.action = fetching ? FS_FETCH : FS_ACCUMULATE,
                                             .op = FS_SUM,
                                             .element = FS_UINT8,
                                             .target = &one.layout,
                                             .source = source + PATTERN_REACH,
                                             .source_layout = &from->layout,
                                             .result = fetched,
                                             .result_layout = &flat};
        prepare_memory();
        char *there = fs_at(NULL, 8 * FS_STRIPE_BYTES - one.byte[between(0, one.size - 1)]);
        fs_direct_transfer(&transfer, actual + PATTERN_REACH, there, 0);
        for (int i = 0; i < one.size; i++) {
            char *to = &expected[PATTERN_REACH + one.byte[i]];
            VERIFY(!fetching || fetched[i] == *to, "byte %d was fetched wrongly", i);
            *to = (char)(*to + source[PATTERN_REACH + from->byte[i]]);
        }
        VERIFY_TRUE(memcmp(actual, expected, sizeof actual) == 0);
    }
}
END_TEST

void add_cursors(TCase *tests)
{
    tcase_add_test(tests, strips_of_any_limit_visit_every_byte_in_order);
    tcase_add_test(tests, a_clipped_strip_has_whole_elements_under_one_lock);
    tcase_add_test(tests, an_atomic_transfer_is_whole_across_a_lock_boundary);
    tcase_add_test(tests, unlike_layouts_zip_byte_for_byte);
    tcase_add_test(tests, a_layout_streams_through_pieces_of_any_size);
}
