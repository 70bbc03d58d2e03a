/* Runs the cases that the command line names. Before MPI starts, TEST_LOCK_FIRST=1 calls mlockall,
 * TEST_NO_THP=1 has the kernel refuse huge pages, and TEST_FORK_FIRST=1 leaves the rest to a child.
 */
#include "tests/memory/support.h"

#include <sys/mman.h>
#include <sys/prctl.h>

static struct test_case cases[48];
static int case_count;

void case_add(struct test_case one)
{
    EXPECT_TRUE(case_count < COUNT_OF(cases));
    cases[case_count++] = one;
}

int main(int argc, char **argv)
{
    int level;
    if (test_setting("TEST_LOCK_FIRST", 0))
        EXPECT_EQ(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
    if (test_setting("TEST_NO_THP", 0))
        EXPECT_EQ(prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L), 0);
    if (test_setting("TEST_FORK_FIRST", 0)) {
        const struct child child = child_start();
        if (child.pid != 0)
            return child_finish(child) != 0;
    }
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    test_begin();
    api_start();
    test_run(cases, case_count, argc, argv);
    api_finish();
    test_end();
    return MPI_Finalize();
}
