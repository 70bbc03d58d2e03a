/* Random layouts, with the naive list of their bytes. */
#include "tests/unit/pattern.h"

#include "tests/unit/unit.h"

void pattern_add_run(struct pattern *pattern, int64_t offset, int64_t length)
{
    VERIFY_TRUE(pattern->size + length <= PATTERN_BYTES);
    for (int64_t i = 0; i < length; i++)
        pattern->byte[pattern->size++] = offset + i;
}

void pattern_repeat(struct pattern *pattern, int count, int64_t stride)
{
    const int once = pattern->size;
    for (int i = once; i < once * count; i++)
        pattern_add_run(pattern, pattern->byte[i - once] + stride, 1);
}

static void random_leaf(struct pattern *pattern, int unit)
{
    const int run = unit * between(1, one_in(4) ? 40 : 4);
    const int listed = one_in(2) ? between(1, PATTERN_RUNS) : 0;
    const bool ragged = one_in(2);
    for (int i = 0; i < listed; i++) {
        pattern->offsets[i] = one_in(2) ? between(-200, 200) * unit : i * 2 * run;
        pattern->lengths[i] = ragged ? unit * between(1, 6) : run;
        pattern_add_run(pattern, pattern->offsets[i], pattern->lengths[i]);
    }
    if (listed) {
        fs_layout_list(&pattern->layout, pattern->offsets, ragged ? pattern->lengths : NULL, run,
                       listed);
    } else {
        fs_layout_contiguous(&pattern->layout, run);
        pattern_add_run(pattern, 0, run);
    }
}

void pattern_random(struct pattern *pattern, int unit)
{
    struct fs_layout *layout = &pattern->layout;
    pattern->size = 0;
    random_leaf(pattern, unit);
    const int shift = one_in(2) ? between(-99, 99) * unit : 0;
    fs_layout_shift(layout, shift);
    for (int i = 0; i < pattern->size; i++)
        pattern->byte[i] += shift;

    int64_t continuing = pattern->size;
    for (int levels = between(0, 7); levels > 0; levels--) {
        const int count = between(1, levels > 2 ? 3 : 6);
        const int64_t clear = layout->high - layout->low + between(0, 3) * unit;
        const int64_t strides[] = {continuing, clear, clear, -clear, between(-9, 9) * unit};
        const int64_t stride = ONE_OF(strides), reach = (count - 1) * stride;
        if (pattern->size * count > PATTERN_BYTES || layout->high + reach > PATTERN_REACH ||
            layout->low + reach < -PATTERN_REACH)
            break;
        VERIFY_TRUE(fs_layout_repeat(layout, count, stride));
        pattern_repeat(pattern, count, stride);
        continuing = count * stride;
    }
}

/* Straight from the definition of a layout, with no cursor. */
static void walk(struct pattern *walked, const struct fs_layout *layout)
{
    walked->size = 0;
    if (!layout->listed)
        pattern_add_run(walked, layout->offset, layout->run);
    for (int64_t i = 0; i < layout->listed; i++)
        pattern_add_run(walked, layout->offset + layout->offsets[i],
                        layout->lengths ? layout->lengths[i] : layout->run);
    for (int i = 0; i < layout->levels; i++) {
        VERIFY(layout->level[i].count > 1, "level %d is a unit level", i);
        pattern_repeat(walked, (int)layout->level[i].count, layout->level[i].stride);
    }
}

void pattern_verify(const struct pattern *pattern, const struct fs_layout *layout)
{
    static struct pattern walked;
    walk(&walked, layout);
    VERIFY(layout->size == pattern->size && walked.size == pattern->size,
           "the layout claims %" PRId64 " bytes and has %d, not %d", layout->size, walked.size,
           pattern->size);
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (int i = 0; i < pattern->size; i++) {
        VERIFY(walked.byte[i] == pattern->byte[i], "byte %d is at %" PRId64 ", not %" PRId64, i,
               walked.byte[i], pattern->byte[i]);
        low = fs_min(low, pattern->byte[i]);
        high = fs_max(high, pattern->byte[i] + 1);
    }
    VERIFY(pattern->size == 0 || (layout->low == low && layout->high == high),
           "the bounds are [%" PRId64 ", %" PRId64 "), not [%" PRId64 ", %" PRId64 ")", layout->low,
           layout->high, low, high);
}
