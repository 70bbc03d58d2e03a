/* Which rhythms of calls make a rank answer requests itself. */
#include "mpi_shim/runtime/progress/presence.h"
#include "tests/unit/unit.h"

/* A program makes `burst` calls with short gaps, pauses, and does that over again. */
static const struct {
    int burst, gap_us, pause_us;
    bool answers_in_calls;
} rhythms[] = {
    {1, 0, 0, true},       /* a tight loop */
    {1, 0, 20, true},      /* fine-grained tasks */
    {1, 0, 100, false},    /* a stencil that computes between its epochs */
    {4, 0, 200, false},    /* tasks of a few calls each */
    {20, 2, 5000, false},  /* the same with long computing */
    {2000, 5, 5000, true}, /* long phases of fetching */
};

START_TEST(a_rank_answers_in_its_calls_only_if_they_are_close)
{
    fs_presence presence = 0;
    for (int round = 0; round < 1000; round++) {
        presence = fs_presence_after(presence, rhythms[_i].pause_us * FS_MICROSECOND);
        for (int call = 1; call < rhythms[_i].burst; call++)
            presence = fs_presence_after(presence, rhythms[_i].gap_us * FS_MICROSECOND);
    }
    ck_assert(fs_is_present(presence) == rhythms[_i].answers_in_calls);
}
END_TEST

START_TEST(two_long_absences_outweigh_any_past)
{
    fs_presence presence = 0;
    for (int call = 0; call < 1000000; call++)
        presence = fs_presence_after(presence, 10 * FS_MICROSECOND);
    presence = fs_presence_after(fs_presence_after(presence, FS_SECOND), FS_SECOND);
    ck_assert(!fs_is_present(presence));
}
END_TEST

void add_presence(TCase *tests)
{
    tcase_add_loop_test(tests, a_rank_answers_in_its_calls_only_if_they_are_close, 0,
                        COUNT_OF(rhythms));
    tcase_add_test(tests, two_long_absences_outweigh_any_past);
}
