/* Columns of members' values, against the values that they were made from. */
#include "mpi_shim/members/members.h"
#include "strided/layout.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { MOST_RANKS = 3000 };

static int64_t values[MOST_RANKS];

/* Returns the bytes of its table. */
static int64_t store_and_verify(int count)
{
    struct fs_member_values all = {.count = count, .each[FS_UNIT] = values};
    all.least[FS_UNIT] = all.most[FS_UNIT] = values[0];
    for (int rank = 0; rank < count; rank++) {
        all.least[FS_UNIT] = fs_min(all.least[FS_UNIT], values[rank]);
        all.most[FS_UNIT] = fs_max(all.most[FS_UNIT], values[rank]);
    }
    struct fs_members members;
    const int64_t bytes = fs_members_plan(&members, &all, true);
    char *table = test_alloc(bytes + 1);
    fs_members_set_table(&members, &all, table, true);
    for (int rank = 0; rank < count; rank++)
        VERIFY(fs_column_at(&members.column[FS_UNIT], rank) == values[rank], "rank %d", rank);
    fs_members_free(&members);
    free(table);
    return bytes;
}

START_TEST(random_values_take_the_bytes_that_their_range_needs)
{
    FOR_ROUNDS(200) {
        const int count = between(600, MOST_RANKS), width = between(1, 8);
        const uint64_t least = width == 8 ? 0 : random_bits() / 2 - INT64_MAX / 2;
        for (int rank = 0; rank < count; rank++)
            values[rank] = (int64_t)(least + (random_bits() >> (64 - 8 * width)));
        VERIFY_TRUE(store_and_verify(count) == (int64_t)count * width + FS_CELL_PADDING);
    }
}

/* Returns the number of ranks, of which the last few are outside the grid. */
static int fill_from_a_grid(void)
{
    int count = 1;
    values[0] = 8;
    for (int axis = 0, axes = between(1, 3); axis < axes; axis++) {
        const int length = between(2, 14), longer = between(0, length - 1);
        /* Edges are far apart, so that no two products are equal. */
        const int edge = between(100, 199) << 5 * axis, last = between(1, edge - 1);
        for (int at = length - 1; at >= 0; at--)
            for (int inner = 0; inner < count; inner++)
                values[at * count + inner] =
                    values[inner] * (at == length - 1 ? last : edge + (at < longer));
        count *= length;
    }
    for (int extra = between(0, 50); extra > 0; extra--)
        values[count++] = 0;
    return count;
}

START_TEST(a_block_distribution_needs_no_table)
{
    FOR_ROUNDS(2000) {
        const int count = fill_from_a_grid();
        VERIFY_TRUE(store_and_verify(count) == 0 || count < 128);
    }
}

START_TEST(values_that_almost_form_a_grid_are_kept_exactly)
{
    FOR_ROUNDS(2000) {
        const int count = between(1, fill_from_a_grid());
        for (int changes = between(0, 3); changes > 0; changes--)
            values[between(0, count - 1)] = values[between(0, count - 1)] + between(0, 1);
        store_and_verify(count);
    }
}

void add_members(TCase *tests)
{
    tcase_add_test(tests, random_values_take_the_bytes_that_their_range_needs);
    tcase_add_test(tests, a_block_distribution_needs_no_table);
    tcase_add_test(tests, values_that_almost_form_a_grid_are_kept_exactly);
}
