/* What the Global Arrays tests share. */
#include "tests/ga/arrays.h"

#include <mpi.h>

static int first[] = {0, 0}, last[] = {N - 1, N - 1}, pitch = N;
static double whole[N][N];

int square_new(int group)
{
    int array = NGA_Create_config(C_DBL, 2, (int[]){N, N}, "square", NULL, group);
    EXPECT_TRUE(array != 0);
    GA_Zero(array);
    return array;
}

double pattern(int row, int column) { return row * N + column + 1; }

void square_set(int array, element_function *value)
{
    int group = GA_Get_pgroup(array);
    for (int i = 0; i < N * N; i++)
        whole[i / N][i % N] = value(i / N, i % N);
    if (GA_Pgroup_nodeid(group) == 0)
        NGA_Put(array, first, last, whole, &pitch);
    GA_Pgroup_sync(group);
}

void square_expect(int array, element_function *value, double factor)
{
    GA_Pgroup_sync(GA_Get_pgroup(array));
    NGA_Get(array, first, last, whole, &pitch);
    for (int i = 0; i < N * N; i++)
        EXPECT_EQ(whole[i / N][i % N], factor * value(i / N, i % N));
    GA_Pgroup_sync(GA_Get_pgroup(array));
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        TEST_CASE(patches),          TEST_CASE(accumulates),
        TEST_CASE(seven_dimensions), TEST_CASE(gather_and_scatter),
        TEST_CASE(shared_counter),   TEST_CASE(mutexes),
        TEST_CASE(process_groups),   TEST_CASE(mirrored_arrays),
        TEST_CASE(ghost_cells),      TEST_CASE(direct_access),
        TEST_CASE(matrix_product),   TEST_CASE(spin_on_an_element)};
    MPI_Init(&argc, &argv);
    test_begin();
    GA_Initialize();
    EXPECT_TRUE(MA_init(C_DBL, 1000000, 1000000));
    test_run(cases, COUNT_OF(cases), argc, argv);
    GA_Terminate();
    test_end();
    MPI_Finalize();
    return 0;
}
