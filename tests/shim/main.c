/* The main program of the shim's tests. */
#include "tests/shim/support.h"

static struct test_case cases[200];
static int case_count;
static bool any_threaded;

void case_add(struct test_case one, bool threaded)
{
    EXPECT_TRUE(case_count < COUNT_OF(cases));
    cases[case_count++] = one;
    any_threaded |= threaded;
}

int main(int argc, char **argv)
{
    if (any_threaded) {
        int level;
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
        EXPECT_EQ(level, MPI_THREAD_MULTIPLE);
    } else {
        MPI_Init(&argc, &argv);
    }
    test_begin();
    test_run(cases, case_count, argc, argv);
    test_end();
    return MPI_Finalize();
}
