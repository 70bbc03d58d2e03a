/* What depends on where the data lives: groups, nodes, ghost cells and a distributed product. */
#include "tests/ga/arrays.h"

void process_groups(void)
{
    int world = GA_Pgroup_get_world(), half = GA_Pgroup_split_irreg(world, test_rank % 2);
    int size = GA_Pgroup_nnodes(half), ranks = test_rank, expected = 0;
    EXPECT_EQ(size, (test_ranks + 1 - test_rank % 2) / 2);
    for (int rank = test_rank % 2; rank < test_ranks; rank += 2)
        expected += rank;
    GA_Pgroup_igop(half, &ranks, 1, "+");
    EXPECT_EQ(ranks, expected);

    /* The halves hold different data at the same time. */
    double factor = 2 + test_rank % 2;
    GA_Pgroup_set_default(half);
    int array = square_new(half);
    square_set(array, pattern);
    GA_Scale(array, &factor);
    square_expect(array, pattern, factor);
    GA_Destroy(array);
    GA_Pgroup_set_default(world);
    EXPECT_TRUE(GA_Pgroup_destroy(half));
}

/* Each node has a copy of its own, until they are summed. */
void mirrored_arrays(void)
{
    int node_size = GA_Cluster_nprocs(GA_Cluster_nodeid()), nodes = GA_Cluster_nnodes();
    EXPECT_EQ(node_size, test_setting("TEST_NODE_SIZE", node_size));
    EXPECT_EQ(nodes * node_size, test_ranks);
    int mirrored = square_new(GA_Pgroup_get_mirror()), spread = square_new(GA_Pgroup_get_world());
    /* On one node, Global Arrays makes an ordinary array instead. */
    EXPECT_EQ(GA_Is_mirrored(mirrored) != 0, nodes > 1);
    square_set(spread, pattern);
    GA_Copy(spread, mirrored);
    GA_Merge_mirrored(mirrored);
    GA_Copy(mirrored, spread);
    square_expect(spread, pattern, nodes);
    GA_Destroy(spread);
    GA_Destroy(mirrored);
}

static void expect_ghosts(int array, const int *width)
{
    int low[2], high[2], sides[2], pitch;
    double *patch;
    NGA_Distribution(array, test_rank, low, high);
    NGA_Access_ghosts(array, sides, &patch, &pitch);
    for (int row = 0; row < sides[0]; row++)
        for (int column = 0; column < sides[1]; column++)
            EXPECT_EQ(patch[row * pitch + column], pattern((low[0] - width[0] + row + N) % N,
                                                           (low[1] - width[1] + column + N) % N));
    NGA_Release_ghosts(array);
}

/* Global Arrays' Fortran names for the updates that use ARMCI's messages and flags. Update 5, the
 * cached form of 55, overruns a buffer of Global Arrays' own. */
long ga_update4_ghosts_(long *array);
long ga_update55_ghosts_(long *array);

void ghost_cells(void)
{
    static long (*const updates[])(long *) = {NULL, ga_update4_ghosts_, ga_update55_ghosts_};
    /* Update 55 spins on a flag that is not volatile. Debian's build reads it again only when the
     * loop's counter wraps, so each wait for another rank takes seconds. */
    bool with_flags = test_ranks == 1 || test_setting("TEST_FULL", 0);
    for (int i = 0; i < COUNT_OF(updates) - !with_flags; i++) {
        /* Global Arrays' update 55 finds the right cells only for a width of 2. */
        int width[] = {2, updates[i] == ga_update55_ghosts_ ? 2 : 3};
        int array = NGA_Create_ghosts(C_DBL, 2, (int[]){N, N}, width, "ghosts", NULL);
        square_set(array, pattern);
        if (updates[i])
            EXPECT_TRUE((int)updates[i](&(long){array}));
        else
            GA_Update_ghosts(array);
        expect_ghosts(array, width);
        GA_Destroy(array);
    }
}

/* Each rank writes, through a pointer, the patch of the next rank on its node. */
void direct_access(void)
{
    int array = square_new(GA_Pgroup_get_world()), node = GA_Cluster_nodeid();
    int mate = GA_Cluster_procid(node, (test_rank + 1) % GA_Cluster_nprocs(node));
    int low[2], high[2], pitch;
    double *patch;
    NGA_Distribution(array, mate, low, high);
    NGA_Access(array, low, high, &patch, &pitch);
    for (int row = low[0]; row <= high[0]; row++)
        for (int column = low[1]; column <= high[1]; column++)
            patch[(row - low[0]) * pitch + column - low[1]] = pattern(row, column);
    NGA_Release_update(array, low, high);
    square_expect(array, pattern, 1);
    GA_Destroy(array);
}

static double small(int row, int column) { return (3 * row + 5 * column) % 7 - 3; }

static double product(int row, int column)
{
    double sum = 0;
    for (int k = 0; k < N; k++)
        sum += pattern(row, k) * small(k, column);
    return sum;
}

void matrix_product(void)
{
    int world = GA_Pgroup_get_world();
    int a = square_new(world), b = square_new(world), c = square_new(world);
    square_set(a, pattern);
    square_set(b, small);
    GA_Dgemm('N', 'N', N, N, N, 2, a, b, 0, c);
    square_expect(c, product, 2);
    GA_Destroy(c);
    GA_Destroy(b);
    GA_Destroy(a);
}
