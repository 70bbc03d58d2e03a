/* A debug build checks assertions and the order of locks, and other builds evaluate neither. */
#include "mpi_shim/engine/memory/arena.h"
#include "mpi_shim/engine/sync/futex.h"
#include "tests/unit/unit.h"

#include <signal.h>

START_TEST(an_assertion_is_evaluated_only_when_debugging)
{
    int evaluations = 0;
    fs_assert(++evaluations > 0);
    ck_assert_int_eq(evaluations, FS_DEBUG);
}
END_TEST

START_TEST(locks_out_of_order_abort)
{
    struct fs_futex stripe = {0};
    fs_futex_lock(&stripe, FS_STRIPE_LOCK);
    fs_arena_allocate(1, 0);
}
END_TEST

void add_debug(TCase *tests)
{
    tcase_add_test(tests, an_assertion_is_evaluated_only_when_debugging);
    if (FS_DEBUG)
        tcase_add_test_raise_signal(tests, locks_out_of_order_abort, SIGABRT);
}
