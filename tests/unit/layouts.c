/* Building layouts, up to their limits. */
#include "tests/unit/pattern.h"
#include "tests/unit/unit.h"

#include <string.h>

static struct pattern pattern;

START_TEST(random_layouts_match_their_twins_and_are_normal)
{
    FOR_ROUNDS(3000) {
        pattern_random(&pattern, 1);
        const struct fs_layout *layout = &pattern.layout;
        pattern_verify(&pattern, layout);
        VERIFY_TRUE(layout->listed || !layout->levels || layout->level[0].stride != layout->run);
        for (int i = 1; i < layout->levels; i++)
            VERIFY(layout->level[i].stride !=
                       layout->level[i - 1].count * layout->level[i - 1].stride,
                   "level %d continues the one below", i);
    }
}
END_TEST

START_TEST(the_shortcut_for_rows_gives_the_same_layout)
{
    FOR_ROUNDS(300) {
        const int run = between(1, 5), count = between(1, 4), stride = between(0, 7);
        pattern.size = 0;
        pattern_add_run(&pattern, 0, run);
        pattern_repeat(&pattern, count, stride);
        fs_layout_rows(&pattern.layout, run, count, stride);
        pattern_verify(&pattern, &pattern.layout);
        VERIFY_TRUE(fs_layout_is_contiguous(&pattern.layout) == (count == 1 || stride == run));
    }
}
END_TEST

START_TEST(a_copy_outlives_the_lists)
{
    FOR_ROUNDS(300) {
        pattern_random(&pattern, 1);
        struct fs_layout copy;
        fs_offset lists[2 * PATTERN_RUNS + 1];
        const size_t used = fs_layout_list_bytes(&pattern.layout) / sizeof *lists;
        lists[used] = 77;
        fs_layout_copy(&copy, &pattern.layout, lists);
        memset(pattern.offsets, 0, sizeof pattern.offsets);
        memset(pattern.lengths, 0, sizeof pattern.lengths);
        pattern_verify(&pattern, &copy);
        VERIFY_TRUE(lists[used] == 77);
    }
}
END_TEST

START_TEST(what_is_called_disjoint_touches_no_byte_twice)
{
    static bool touched[2 * PATTERN_REACH];
    int disjoint = 0;
    FOR_ROUNDS(3000) {
        pattern_random(&pattern, 1);
        if (!fs_layout_is_disjoint(&pattern.layout))
            continue;
        disjoint += pattern.layout.levels > 1;
        memset(touched, 0, sizeof touched);
        for (int i = 0; i < pattern.size; i++) {
            VERIFY(!touched[PATTERN_REACH + pattern.byte[i]], "byte %d repeats another", i);
            touched[PATTERN_REACH + pattern.byte[i]] = true;
        }
    }
    ck_assert_int_gt(disjoint, 100);
}
END_TEST

START_TEST(a_dense_descriptor_is_one_run_and_a_zero_count_none)
{
    struct fs_layout layout;
    ck_assert(fs_layout_strided(&layout, (int[]){8, 5, 32}, (int[]){8, 4, 1, 3}, 3));
    ck_assert(fs_layout_is_contiguous(&layout));
    ck_assert_int_eq(layout.size, 96);
    for (int empty = 0; empty < 3; empty++) {
        int count[] = {8, 4, 3};
        count[empty] = 0;
        ck_assert(fs_layout_strided(&layout, (int[]){16, 100}, count, 2));
        ck_assert_int_eq(layout.size, 0);
        ck_assert_int_eq(layout.high - layout.low, 0);
    }
}
END_TEST

START_TEST(sizes_are_64_bit_and_the_limits_refuse)
{
    struct fs_layout layout;
    ck_assert(fs_layout_strided(&layout, (int[]){1 << 30}, (int[]){1 << 29, 1 << 20}, 1));
    ck_assert_int_eq(layout.size, INT64_C(1) << 49);
    ck_assert_int_eq(layout.high, (INT64_C(1) << 50) - (1 << 29));
    ck_assert(!fs_layout_repeat(&layout, 1 << 14, 0));

    const int64_t too_far[] = {INT64_MAX, INT64_MAX / 2, INT64_MIN};
    for (int i = 0; i < COUNT_OF(too_far); i++) {
        fs_layout_contiguous(&layout, 8);
        ck_assert(!fs_layout_repeat(&layout, 3, too_far[i]));
    }

    fs_layout_contiguous(&layout, 1);
    for (int i = 0; i < FS_MAX_LEVELS; i++)
        ck_assert(fs_layout_repeat(&layout, 2, 2 * layout.high));
    ck_assert(!fs_layout_repeat(&layout, 2, 2 * layout.high));
}
END_TEST

void add_layouts(TCase *tests)
{
    tcase_add_test(tests, random_layouts_match_their_twins_and_are_normal);
    tcase_add_test(tests, the_shortcut_for_rows_gives_the_same_layout);
    tcase_add_test(tests, a_copy_outlives_the_lists);
    tcase_add_test(tests, what_is_called_disjoint_touches_no_byte_twice);
    tcase_add_test(tests, a_dense_descriptor_is_one_run_and_a_zero_count_none);
    tcase_add_test(tests, sizes_are_64_bit_and_the_limits_refuse);
}
