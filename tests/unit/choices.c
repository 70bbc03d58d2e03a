/* The rules that choose a wire, a back end and a progress mode. */
#include "mpi_shim/choose.h"
#include "mpi_shim/engine/wire/choice.h"
#include "mpi_shim/runtime/settings.h"
#include "tests/unit/unit.h"

#include <string.h>

#define AUTO FS_BACKEND_AUTO
#define ENGINE FS_BACKEND_ENGINE
#define NATIVE FS_BACKEND_NATIVE
#define TWO_HOSTS .hosts = 2, .nodes = 2

struct facts {
    int backend, progress, wire; /* the settings */
    int hosts, nodes;
    bool multiple, rdma, spare_core;
    const char *no_thread;
    bool missing, foreign; /* the first made-up wire is not installed, or cannot drive the fabric */
};

static struct facts facts;
static int failures_left, trials;
static enum fs_network tried_on;

static bool trial_passes(void)
{
    trials++;
    return failures_left-- <= 0;
}

static const char *trial(enum fs_network network, struct fs_wire_report *report)
{
    (void)report;
    tried_on = network;
    return trial_passes() ? NULL : "no answer";
}

static void join(MPI_Comm comm, void (*lock)(void), void (*unlock)(void))
{
    (void)comm, (void)lock, (void)unlock;
    ck_abort_msg("choosing must not open a wire that joins late");
}

static const char *why_missing(void) { return facts.missing ? "not built" : NULL; }
static const char *is_installed(void) { return NULL; }
static bool drives(enum fs_fabric fabric) { return fabric == FS_NO_FABRIC || !facts.foreign; }
static bool drives_slingshot(enum fs_fabric fabric) { return fabric <= FS_SLINGSHOT; }
static bool arm(void) { return true; }

static const struct fs_wire first = {"first", FS_WIRE_UCX, "First", true,      why_missing,
                                     drives,  trial,       join,    .arm = arm};
static const struct fs_wire second = {
    "second", -1, "Second", true, is_installed, drives_slingshot, .trial = trial};
static const struct fs_wire last = {"last", FS_WIRE_MPI, .title = "Last"};

static const struct fs_candidate candidates[] = {{&first, FS_SHARED_MEMORY}, {&first, FS_ADAPTERS},
                                                 {&second, FS_ADAPTERS},     {&first, FS_TCP},
                                                 {&last, FS_ANY_NETWORK},    {0}};

static void assume(struct facts given, int failures)
{
    facts = given;
    failures_left = failures;
    trials = 0;
    tried_on = FS_ANY_NETWORK;
    fs_settings = (struct fs_settings){
        .backend = facts.backend, .progress = facts.progress, .wire = facts.wire};
    fs_job = (struct fs_job){.comm = MPI_COMM_SELF,
                             .hosts = facts.hosts,
                             .nodes = facts.nodes,
                             .multiple = facts.multiple,
                             .rdma = facts.rdma,
                             .spare_core = facts.spare_core};
}

#define EXPECT_REASON(reason, words) ck_assert_msg(strstr(reason, words), "because %s", reason)

static const struct {
    struct facts facts;
    int failures, trials;
    enum fs_network network; /* of the last trial */
    const struct fs_wire *wire;
    const char *reason;
} wires[] = {
    {{.hosts = 1, .nodes = 1}, 0, 0, FS_ANY_NETWORK, &first, "only if a window needs it"},
    {{.hosts = 1, .nodes = 1, .missing = true}, 0, 0, FS_ANY_NETWORK, &last, "not built"},
    {{.hosts = 1, .nodes = 1, .wire = FS_WIRE_UCX}, 0, 1, FS_SHARED_MEMORY, &first, "FARSIDE_WIRE"},
    {{.hosts = 1, .nodes = 2, .foreign = true}, 0, 1, FS_SHARED_MEMORY, &first, "trial"},
    {{TWO_HOSTS}, 0, 1, FS_TCP, &first, "trial"},
    {{TWO_HOSTS}, 1, 1, FS_TCP, &last, "no answer"},
    {{TWO_HOSTS, .missing = true}, 0, 0, FS_ANY_NETWORK, &last, "not built"},
    {{TWO_HOSTS, .foreign = true}, 0, 0, FS_ANY_NETWORK, &last, "First cannot drive Slingshot"},
    {{TWO_HOSTS, .rdma = true}, 0, 1, FS_ADAPTERS, &first, "trial"},
    {{TWO_HOSTS, .rdma = true}, 1, 2, FS_ADAPTERS, &second, "no answer"},
    {{TWO_HOSTS, .rdma = true}, 2, 3, FS_TCP, &first, "no answer"},
    {{TWO_HOSTS, .rdma = true}, 3, 3, FS_TCP, &last, "no answer"},
    {{.hosts = 1, .nodes = 2, .rdma = true}, 1, 2, FS_TCP, &first, "no answer"},
    {{TWO_HOSTS, .rdma = true, .foreign = true}, 0, 1, FS_ADAPTERS, &second, "Slingshot"},
    {{TWO_HOSTS, .wire = FS_WIRE_UCX, .foreign = true}, 0, 1, FS_TCP, &first, "FARSIDE_WIRE"},
    {{TWO_HOSTS, .wire = FS_WIRE_MPI}, 0, 0, FS_ANY_NETWORK, &last, "FARSIDE_WIRE"},
    {{NATIVE, TWO_HOSTS, .wire = FS_WIRE_UCX}, 0, 0, FS_ANY_NETWORK, &last, "FARSIDE_BACKEND"},
};

START_TEST(the_wire_is_the_first_candidate_that_works)
{
    assume(wires[_i].facts, wires[_i].failures);
    fs_wire_choose(candidates, facts.hosts > 1 ? FS_SLINGSHOT : FS_NO_FABRIC);
    ck_assert_str_eq(fs_wire_choice.wire->name, wires[_i].wire->name);
    ck_assert_int_eq(trials, wires[_i].trials);
    ck_assert_int_eq(tried_on, wires[_i].network);
    ck_assert_int_eq(fs_wire_choice.failed != NULL, wires[_i].failures > 0);
    EXPECT_REASON(fs_wire_choice.reason, wires[_i].reason);
}
END_TEST

enum trial { NOT_RUN, WORKS, FAILS };

static const struct {
    struct facts facts;
    const struct fs_wire *wire;
    enum trial trial;
    int backend;
    const char *reason;
} backends[] = {
    {{AUTO, .hosts = 1, .multiple = true, .rdma = true}, &last, NOT_RUN, ENGINE, "one host"},
    {{AUTO, .hosts = 1}, &last, NOT_RUN, ENGINE, "one host"},
    {{AUTO, TWO_HOSTS}, &first, NOT_RUN, ENGINE, "joins the hosts"},
    {{AUTO, TWO_HOSTS, .rdma = true}, &first, NOT_RUN, ENGINE, "joins the hosts"},
    {{AUTO, TWO_HOSTS, .multiple = true}, &last, NOT_RUN, ENGINE, "no RDMA"},
    {{AUTO, TWO_HOSTS, .multiple = true, .rdma = true}, &last, WORKS, NATIVE, "RDMA adapter"},
    {{AUTO, TWO_HOSTS, .multiple = true, .rdma = true}, &last, FAILS, ENGINE, "failed"},
    {{AUTO, TWO_HOSTS}, &last, WORKS, NATIVE, "MPI_THREAD_MULTIPLE"},
    {{AUTO, TWO_HOSTS}, &last, FAILS, ENGINE, "failed"},
    {{AUTO, FS_PROGRESS_NONE, TWO_HOSTS}, &last, NOT_RUN, ENGINE, "no RDMA"},
    {{ENGINE, TWO_HOSTS, .multiple = true, .rdma = true},
     &last,
     NOT_RUN,
     ENGINE,
     "FARSIDE_BACKEND"},
    {{AUTO, TWO_HOSTS, .no_thread = "ulimit"}, &first, WORKS, NATIVE, "ulimit"},
    {{AUTO, TWO_HOSTS, .no_thread = "ulimit"}, &first, FAILS, ENGINE, "joins the hosts"},
    {{NATIVE, .hosts = 1}, &last, NOT_RUN, NATIVE, "FARSIDE_BACKEND"},
};

START_TEST(the_back_end_follows_the_facts)
{
    assume(backends[_i].facts, backends[_i].trial == FAILS);
    const struct fs_choice choice =
        fs_choose_backend(backends[_i].wire, facts.no_thread, trial_passes);
    ck_assert_int_eq(choice.value, backends[_i].backend);
    ck_assert_int_eq(trials, backends[_i].trial != NOT_RUN);
    EXPECT_REASON(choice.reason, backends[_i].reason);
}
END_TEST

static const struct {
    struct facts facts;
    const struct fs_wire *wire;
    int progress;
} modes[] = {
    {{AUTO, FS_PROGRESS_AUTO, .spare_core = true}, &first, FS_PROGRESS_THREAD},
    {{AUTO, FS_PROGRESS_SPIN, TWO_HOSTS}, &first, FS_PROGRESS_SPIN},
    {{AUTO, FS_PROGRESS_NONE, .multiple = true}, &first, FS_PROGRESS_NONE},
    {{AUTO, FS_PROGRESS_AUTO, .spare_core = true}, &second, FS_PROGRESS_SPIN},
    {{AUTO, FS_PROGRESS_AUTO, .multiple = true, .spare_core = true}, &last, FS_PROGRESS_SPIN},
    {{AUTO, FS_PROGRESS_AUTO, .multiple = true}, &last, FS_PROGRESS_THREAD},
    {{AUTO, FS_PROGRESS_AUTO, .spare_core = true}, &last, FS_PROGRESS_NONE},
    {{AUTO, FS_PROGRESS_THREAD, .multiple = true, .spare_core = true}, &last, FS_PROGRESS_THREAD},
    {{AUTO, FS_PROGRESS_SPIN, .multiple = true}, &last, FS_PROGRESS_SPIN},
    {{AUTO, FS_PROGRESS_SPIN, .spare_core = true}, &last, FS_PROGRESS_NONE},
    {{AUTO, FS_PROGRESS_NONE, .multiple = true, .spare_core = true}, &last, FS_PROGRESS_NONE},
    {{AUTO, FS_PROGRESS_AUTO, .multiple = true}, NULL, FS_PROGRESS_THREAD},
    {{AUTO, FS_PROGRESS_AUTO, TWO_HOSTS}, NULL, FS_PROGRESS_NONE},
    {{AUTO, FS_PROGRESS_AUTO, .multiple = true, .no_thread = "ulimit"}, NULL, FS_PROGRESS_NONE},
    {{NATIVE, FS_PROGRESS_AUTO, .multiple = true, .spare_core = true}, NULL, FS_PROGRESS_NONE},
    {{NATIVE, FS_PROGRESS_THREAD, .multiple = true}, NULL, FS_PROGRESS_THREAD},
    {{NATIVE, FS_PROGRESS_THREAD, TWO_HOSTS}, NULL, FS_PROGRESS_NONE},
};

START_TEST(the_progress_mode_follows_the_facts)
{
    assume(modes[_i].facts, 0);
    ck_assert_int_eq(fs_choose_progress(modes[_i].wire, facts.no_thread).value, modes[_i].progress);
}
END_TEST

/* The faster way changes each period, and its first and last trials are disturbed. */
void add_choices(TCase *tests)
{
    tcase_add_loop_test(tests, the_wire_is_the_first_candidate_that_works, 0, COUNT_OF(wires));
    tcase_add_loop_test(tests, the_back_end_follows_the_facts, 0, COUNT_OF(backends));
    tcase_add_loop_test(tests, the_progress_mode_follows_the_facts, 0, COUNT_OF(modes));
}
