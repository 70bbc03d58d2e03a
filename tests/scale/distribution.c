/* Cuts arrays among ranks. */
#include "tests/scale/distribution.h"

#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_AXES = 3 };

enum distribution distribution_named(const char *name)
{
    static const char *const names[DISTRIBUTIONS] = {"equal", "blocks", "irregular"};
    for (enum distribution distribution = 0; distribution < DISTRIBUTIONS; distribution++)
        if (strcmp(name, names[distribution]) == 0)
            return distribution;
    test_fail(__FILE__, __LINE__, "there is no distribution called %s", name);
}

/* The largest number whose `power` is at most `value`. */
static int64_t root(int64_t value, int power)
{
    if (power == 1)
        return value;
    int64_t found = 1;
    while ((found + 1) * (found + 1) * (power == 3 ? found + 1 : 1) <= value)
        found++;
    return found;
}

/* Either the first blocks along an axis are longer by one, or the last is short. */
static void cut_into_blocks(int array, int64_t bytes, int ranks, int64_t *sizes)
{
    uint64_t state = array;
    const int axes = 1 + array % MOST_AXES;
    const bool is_last_short = array % 2;
    const int64_t edge = root(bytes / 8, axes);
    int64_t *lengths[MOST_AXES];
    int grid[MOST_AXES], left = ranks;
    for (int axis = 0; axis < axes; left /= grid[axis++]) {
        grid[axis] = (int)root(left, axes - axis);
        lengths[axis] = test_alloc(grid[axis] * sizeof *lengths[axis]);
        const int longer = test_between(&state, 1, grid[axis] > 1 ? grid[axis] - 1 : 1);
        for (int at = 0; at < grid[axis]; at++)
            lengths[axis][at] = edge + (is_last_short || at < longer);
        if (is_last_short)
            lengths[axis][grid[axis] - 1] = test_between(&state, 1, (int)edge);
    }
    for (int rank = 0; rank < ranks; rank++) {
        int rest = rank;
        sizes[rank] = 8;
        for (int axis = 0; axis < axes; rest /= grid[axis++])
            sizes[rank] *= lengths[axis][rest % grid[axis]];
        sizes[rank] = rest ? 0 : sizes[rank];
    }
    for (int axis = 0; axis < axes; axis++)
        free(lengths[axis]);
}

void distribute(enum distribution distribution, int array, int64_t bytes, int ranks, int64_t *sizes)
{
    uint64_t state = array;
    if (distribution == BLOCKS)
        cut_into_blocks(array, bytes, ranks, sizes);
    for (int rank = 0; rank < ranks && distribution != BLOCKS; rank++)
        sizes[rank] = distribution == EQUAL ? bytes + 8L * array
                                            : 8L * test_between(&state, 1, (int)(bytes / 4));
}
