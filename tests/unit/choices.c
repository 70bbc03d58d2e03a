/* The rules that choose a back end, a progress mode and a method. */
#include "mpi_shim/choose.h"
#include "mpi_shim/engine/node/tuner.h"
#include "mpi_shim/runtime/settings.h"
#include "tests/unit/unit.h"

#include <string.h>

enum trial { NOT_RUN, WORKS, FAILS };

static enum trial outcome;
static int trials;

static bool trial(void)
{
    trials++;
    return outcome == WORKS;
}

#define AUTO FS_BACKEND_AUTO
#define ENGINE FS_BACKEND_ENGINE
#define NATIVE FS_BACKEND_NATIVE

static const struct {
    struct fs_facts facts;
    enum trial trial;
    int backend;
    const char *reason;
} backends[] = {
    {{AUTO, .hosts = 1, .multiple = true, .rdma = true}, NOT_RUN, ENGINE, "one host"},
    {{AUTO, .hosts = 1}, NOT_RUN, ENGINE, "one host"},
    {{AUTO, .hosts = 2, .multiple = true}, NOT_RUN, ENGINE, "no RDMA"},
    {{AUTO, .hosts = 2, .multiple = true, .rdma = true}, WORKS, NATIVE, "RDMA adapter"},
    {{AUTO, .hosts = 2, .multiple = true, .rdma = true}, FAILS, ENGINE, "failed"},
    {{AUTO, .hosts = 2}, WORKS, NATIVE, "MPI_THREAD_MULTIPLE"},
    {{AUTO, .hosts = 2}, FAILS, ENGINE, "failed"},
    {{AUTO, FS_PROGRESS_NONE, .hosts = 2}, NOT_RUN, ENGINE, "no RDMA"},
    {{ENGINE, .hosts = 2, .multiple = true, .rdma = true}, NOT_RUN, ENGINE, "FARSIDE_BACKEND"},
    {{NATIVE, .hosts = 1}, NOT_RUN, NATIVE, "FARSIDE_BACKEND"},
};

START_TEST(the_back_end_follows_the_facts)
{
    struct fs_facts facts = backends[_i].facts;
    facts.trial = trial;
    outcome = backends[_i].trial;
    trials = 0;
    const struct fs_choice choice = fs_choose_backend(&facts);
    ck_assert_int_eq(choice.value, backends[_i].backend);
    ck_assert_int_eq(trials, outcome != NOT_RUN);
    ck_assert_msg(strstr(choice.reason, backends[_i].reason), "because %s", choice.reason);
}
END_TEST

static const struct {
    int backend, setting;
    bool multiple, spare_core;
    int progress;
} modes[] = {
    {ENGINE, FS_PROGRESS_AUTO, true, true, FS_PROGRESS_SPIN},
    {ENGINE, FS_PROGRESS_AUTO, true, false, FS_PROGRESS_THREAD},
    {ENGINE, FS_PROGRESS_AUTO, false, true, FS_PROGRESS_NONE},
    {ENGINE, FS_PROGRESS_THREAD, true, true, FS_PROGRESS_THREAD},
    {ENGINE, FS_PROGRESS_SPIN, true, false, FS_PROGRESS_SPIN},
    {ENGINE, FS_PROGRESS_SPIN, false, true, FS_PROGRESS_NONE},
    {ENGINE, FS_PROGRESS_NONE, true, true, FS_PROGRESS_NONE},
    {NATIVE, FS_PROGRESS_AUTO, true, true, FS_PROGRESS_NONE},
    {NATIVE, FS_PROGRESS_THREAD, true, false, FS_PROGRESS_THREAD},
    {NATIVE, FS_PROGRESS_THREAD, false, false, FS_PROGRESS_NONE},
};

START_TEST(the_progress_mode_follows_the_facts)
{
    const struct fs_facts facts = {.progress = modes[_i].setting,
                                   .hosts = 2,
                                   .multiple = modes[_i].multiple,
                                   .spare_core = modes[_i].spare_core};
    ck_assert_int_eq(fs_choose_progress(&facts, modes[_i].backend).value, modes[_i].progress);
}
END_TEST

/* The faster way changes each period, and its first and last trials are disturbed. */
START_TEST(a_tuner_follows_the_faster_way)
{
    struct fs_tuner tuner = {0};
    for (int period = 0; period < 4; period++) {
        const int faster = period % 2;
        int taken[2] = {0, 0};
        for (int call = 0; call < FS_TUNER_PERIOD; call++) {
            const int way = fs_tuner_method(&tuner), nth = ++taken[way];
            const bool disturbed = way == faster && (nth == 1 || nth == FS_TUNER_TRIALS);
            fs_tuner_report(&tuner, (float)(disturbed ? 100 : 1 + period + (way != faster)));
        }
        ck_assert_int_eq(taken[!faster], FS_TUNER_TRIALS);
    }
}
END_TEST

void add_choices(TCase *tests)
{
    tcase_add_test(tests, a_tuner_follows_the_faster_way);
    tcase_add_loop_test(tests, the_back_end_follows_the_facts, 0, COUNT_OF(backends));
    tcase_add_loop_test(tests, the_progress_mode_follows_the_facts, 0, COUNT_OF(modes));
}
