/* The rules that choose a wire, a back end, a progress mode and a method. */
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

static const char *ucx_trial(void) { return trial() ? NULL : "no answer"; }

#define AUTO FS_BACKEND_AUTO
#define ENGINE FS_BACKEND_ENGINE
#define NATIVE FS_BACKEND_NATIVE
#define UCX FS_WIRE_UCX
#define MPI FS_WIRE_MPI

struct rule {
    struct fs_facts facts;
    enum trial trial;
    int choice;
    const char *reason;
    int wire; /* the one that a back end is chosen for */
};

static struct fs_facts prepare(const struct rule *rule)
{
    struct fs_facts facts = rule->facts;
    facts.ucx_trial = ucx_trial;
    facts.native_trial = trial;
    outcome = rule->trial;
    trials = 0;
    return facts;
}

static void expect_choice(const struct rule *rule, struct fs_choice choice)
{
    ck_assert_int_eq(choice.value, rule->choice);
    ck_assert_int_eq(trials, outcome != NOT_RUN);
    ck_assert_msg(strstr(choice.reason, rule->reason), "because %s", choice.reason);
}

#define TWO_HOSTS .hosts = 2, .nodes = 2

static const struct rule wires[] = {
    {{.hosts = 1, .nodes = 1}, NOT_RUN, UCX, .reason = "only if a window needs it"},
    {{.hosts = 1, .nodes = 2, .fabric = "EFA"}, WORKS, UCX, .reason = "trial"},
    {{TWO_HOSTS}, WORKS, UCX, .reason = "trial"},
    {{TWO_HOSTS, .rdma = true}, WORKS, UCX, .reason = "trial"},
    {{TWO_HOSTS}, FAILS, MPI, .reason = "no answer"},
    {{TWO_HOSTS, .no_ucx = "not built"}, NOT_RUN, MPI, .reason = "not built"},
    {{TWO_HOSTS, .fabric = "Slingshot"}, NOT_RUN, MPI, .reason = "Slingshot"},
    {{TWO_HOSTS, .rdma = true, .fabric = "Omni-Path"}, NOT_RUN, MPI, .reason = "Omni-Path"},
    {{TWO_HOSTS, .wire = UCX, .fabric = "Slingshot"}, WORKS, UCX, .reason = "FARSIDE_WIRE"},
    {{TWO_HOSTS, .wire = MPI}, NOT_RUN, MPI, .reason = "FARSIDE_WIRE"},
    {{NATIVE, TWO_HOSTS, .wire = UCX}, NOT_RUN, MPI, .reason = "FARSIDE_BACKEND"},
};

START_TEST(the_wire_follows_the_facts)
{
    const struct fs_facts facts = prepare(&wires[_i]);
    expect_choice(&wires[_i], fs_choose_wire(&facts));
}
END_TEST

static const struct rule backends[] = {
    {{AUTO, .hosts = 1, .multiple = true, .rdma = true}, NOT_RUN, ENGINE, "one host", MPI},
    {{AUTO, .hosts = 1}, NOT_RUN, ENGINE, "one host", MPI},
    {{AUTO, TWO_HOSTS}, NOT_RUN, ENGINE, "UCX", UCX},
    {{AUTO, TWO_HOSTS, .rdma = true}, NOT_RUN, ENGINE, "UCX", UCX},
    {{AUTO, TWO_HOSTS, .multiple = true}, NOT_RUN, ENGINE, "no RDMA", MPI},
    {{AUTO, TWO_HOSTS, .multiple = true, .rdma = true}, WORKS, NATIVE, "RDMA adapter", MPI},
    {{AUTO, TWO_HOSTS, .multiple = true, .rdma = true}, FAILS, ENGINE, "failed", MPI},
    {{AUTO, TWO_HOSTS}, WORKS, NATIVE, "MPI_THREAD_MULTIPLE", MPI},
    {{AUTO, TWO_HOSTS}, FAILS, ENGINE, "failed", MPI},
    {{AUTO, FS_PROGRESS_NONE, TWO_HOSTS}, NOT_RUN, ENGINE, "no RDMA", MPI},
    {{ENGINE, TWO_HOSTS, .multiple = true, .rdma = true}, NOT_RUN, ENGINE, "FARSIDE_BACKEND", MPI},
    {{NATIVE, .hosts = 1}, NOT_RUN, NATIVE, "FARSIDE_BACKEND", MPI},
};

START_TEST(the_back_end_follows_the_facts)
{
    const struct fs_facts facts = prepare(&backends[_i]);
    expect_choice(&backends[_i], fs_choose_backend(&facts, backends[_i].wire));
}
END_TEST

static const struct {
    int asked, backend, wire, setting;
    bool multiple, spare_core;
    int progress;
} modes[] = {
    {AUTO, ENGINE, UCX, FS_PROGRESS_AUTO, false, true, FS_PROGRESS_THREAD},
    {AUTO, ENGINE, UCX, FS_PROGRESS_SPIN, false, false, FS_PROGRESS_SPIN},
    {AUTO, ENGINE, UCX, FS_PROGRESS_NONE, true, true, FS_PROGRESS_NONE},
    {AUTO, ENGINE, MPI, FS_PROGRESS_AUTO, true, true, FS_PROGRESS_SPIN},
    {AUTO, ENGINE, MPI, FS_PROGRESS_AUTO, true, false, FS_PROGRESS_THREAD},
    {AUTO, ENGINE, MPI, FS_PROGRESS_AUTO, false, true, FS_PROGRESS_NONE},
    {AUTO, ENGINE, MPI, FS_PROGRESS_THREAD, true, true, FS_PROGRESS_THREAD},
    {AUTO, ENGINE, MPI, FS_PROGRESS_SPIN, true, false, FS_PROGRESS_SPIN},
    {AUTO, ENGINE, MPI, FS_PROGRESS_SPIN, false, true, FS_PROGRESS_NONE},
    {AUTO, ENGINE, MPI, FS_PROGRESS_NONE, true, true, FS_PROGRESS_NONE},
    {AUTO, NATIVE, MPI, FS_PROGRESS_AUTO, true, false, FS_PROGRESS_THREAD},
    {AUTO, NATIVE, MPI, FS_PROGRESS_AUTO, false, false, FS_PROGRESS_NONE},
    {NATIVE, NATIVE, MPI, FS_PROGRESS_AUTO, true, true, FS_PROGRESS_NONE},
    {NATIVE, NATIVE, MPI, FS_PROGRESS_THREAD, true, false, FS_PROGRESS_THREAD},
    {NATIVE, NATIVE, MPI, FS_PROGRESS_THREAD, false, false, FS_PROGRESS_NONE},
};

START_TEST(the_progress_mode_follows_the_facts)
{
    const struct fs_facts facts = {.backend = modes[_i].asked,
                                   .progress = modes[_i].setting,
                                   TWO_HOSTS,
                                   .multiple = modes[_i].multiple,
                                   .spare_core = modes[_i].spare_core};
    ck_assert_int_eq(fs_choose_progress(&facts, modes[_i].wire, modes[_i].backend).value,
                     modes[_i].progress);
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
    tcase_add_loop_test(tests, the_wire_follows_the_facts, 0, COUNT_OF(wires));
    tcase_add_loop_test(tests, the_back_end_follows_the_facts, 0, COUNT_OF(backends));
    tcase_add_loop_test(tests, the_progress_mode_follows_the_facts, 0, COUNT_OF(modes));
}
