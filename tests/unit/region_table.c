/* The table of attached regions, against a map of bytes. */
#include "mpi_shim/engine/memory/region_table.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

enum { SPACE = 600, LONGEST = 12 };

/* A table that is full moves to a larger block, which also shows that it holds no addresses. */
static struct fs_region_table *with_room(struct fs_region_table *table)
{
    if (table && !fs_region_table_is_full(table))
        return table;
    const int32_t capacity = table ? 2 * table->capacity : 2;
    struct fs_region_table *larger = test_alloc(fs_region_table_bytes(capacity));
    fs_region_table_start(larger, capacity, table);
    free(table);
    return larger;
}

/* Returns the subtree's height. */
static int verify_balanced(const struct fs_region_table *table, int32_t at)
{
    if (at == 0)
        return 0;
    const int lower = verify_balanced(table, table->regions[at].child[0]);
    const int higher = verify_balanced(table, table->regions[at].child[1]);
    VERIFY_TRUE(abs(lower - higher) <= 1);
    return 1 + (lower > higher ? lower : higher);
}

START_TEST(it_agrees_with_a_map_of_bytes)
{
    FOR_ROUNDS(20) {
        struct fs_region_table *table = NULL;
        char attached[SPACE + LONGEST] = {0};
        int length_at[SPACE] = {0}, empty_at[SPACE] = {0};
        for (int step = 0; step < 5000; step++) {
            const int start = between(0, SPACE - 1), size = one_in(3) ? 0 : between(1, LONGEST);
            table = with_room(table);
            VERIFY_TRUE(fs_region_table_covers(table, start, start + size) ==
                        !memchr(attached + start, 0, size));
            if (one_in(2)) {
                const bool fits = !memchr(attached + start, 1, size);
                VERIFY_TRUE(fs_region_table_add(table, start, start + size) == fits);
                empty_at[start] += size == 0;
                if (fits && size > 0)
                    memset(attached + start, 1, length_at[start] = size);
            } else {
                const bool listed = length_at[start] > 0 || empty_at[start] > 0;
                VERIFY_TRUE(fs_region_table_remove(table, start) == listed);
                empty_at[start] -= listed && length_at[start] == 0;
                memset(attached + start, 0, length_at[start]);
                length_at[start] = 0;
            }
            verify_balanced(table, table->root);
            verify_balanced(table, table->empty_root);
        }
        free(table);
    }
}
END_TEST

START_TEST(removed_regions_make_room)
{
    struct fs_region_table *table = with_room(NULL);
    for (int i = 0; i < 100; i++) {
        ck_assert(!fs_region_table_is_full(table));
        ck_assert(fs_region_table_add(table, i, i + 1) && fs_region_table_remove(table, i));
    }
    free(table);
}
END_TEST

void add_region_table(TCase *tests)
{
    tcase_add_test(tests, it_agrees_with_a_map_of_bytes);
    tcase_add_test(tests, removed_regions_make_room);
}
