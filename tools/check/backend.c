/* The same transfers for either back end, each compared with arithmetic. */
#include "mpi_shim/native/window.h"
#include "tools/check/samples.h"
#include "tools/check/trials.h"
#include "tools/check/verdict.h"

#include <stdio.h>

enum { ELEMENTS = 1 << 17, DRAWS = 32 };

/* In doubles, innermost first. */
struct patch {
    int count[3], stride[2];
};

static const struct patch WORD = {{1, 1, 1}, {1, 1}};
static const struct patch BLOCK = {{ELEMENTS - 1, 1, 1}, {ELEMENTS, ELEMENTS}};
static const struct patch TILE = {{61, 200, 1}, {300, 60000}};
static const struct patch STRIPS = {{8200, 12, 1}, {10000, 120000}}; /* long enough for RDMA */
static const struct patch SKEWED = {{5, 7, 3}, {11, 83}};            /* no subarray describes it */

static const struct trial {
    const char *name;
    enum fs_action action;
    const struct patch *patch;
} trials[] = {
    {"put of a word", FS_PUT, &WORD},
    {"get of a word", FS_GET, &WORD},
    {"large put", FS_PUT, &BLOCK},
    {"large get", FS_GET, &BLOCK},
    {"large accumulate", FS_ACCUMULATE, &BLOCK},
    {"2-D put", FS_PUT, &TILE},
    {"2-D get", FS_GET, &TILE},
    {"2-D accumulate", FS_ACCUMULATE, &TILE},
    {"put of long rows", FS_PUT, &STRIPS},
    {"get of long rows", FS_GET, &STRIPS},
    {"3-D put", FS_PUT, &SKEWED},
    {"3-D get", FS_GET, &SKEWED},
    {"3-D accumulate", FS_ACCUMULATE, &SKEWED},
};

static const struct fs_runtime *runtime;
static struct fs_window *window;
static double *exposed, local[ELEMENTS];

static void issue(struct fs_transfer transfer, const struct patch *patch)
{
    const int word = sizeof(double);
    const int count[] = {patch->count[0] * word, patch->count[1], patch->count[2]};
    const int stride[] = {patch->stride[0] * word, patch->stride[1] * word};
    struct fs_layout layout;
    fs_layout_strided(&layout, stride, count, 2);
    transfer.target = transfer.source_layout = transfer.result_layout = &layout;
    const fs_ticket ticket = runtime->backend.transfer(window, &transfer);
    if (ticket != FS_DONE)
        runtime->backend.wait(fs_member_peer(window, transfer.rank), ticket);
}

static bool is_inside(const struct patch *patch, int index)
{
    const int in_plane = index % patch->stride[1];
    return index / patch->stride[1] < patch->count[2] &&
           in_plane / patch->stride[0] < patch->count[1] &&
           in_plane % patch->stride[0] < patch->count[0];
}

/* Checks the gaps as well as the patch. `other` is the rank that the data came from. */
static void verify(const struct trial *trial, int other)
{
    const double *actual = trial->action == FS_GET ? local : exposed;
    for (int i = 0; i < ELEMENTS; i++)
        samples_expect(trial->action, actual, i, is_inside(trial->patch, i), window->rank, other);
}

static void shift(const struct trial *trial, int distance)
{
    static const enum fs_op ops[] = {
        [FS_PUT] = FS_REPLACE, [FS_GET] = FS_NO_OP, [FS_ACCUMULATE] = FS_SUM};
    const int target = (window->rank + distance) % window->size;
    const int origin = (window->rank + window->size - distance) % window->size;
    samples_fill(exposed, local, ELEMENTS, window->rank);
    trials_barrier(runtime);
    issue((struct fs_transfer){.action = trial->action,
                               .op = ops[trial->action],
                               .element = trial->action == FS_ACCUMULATE ? FS_DOUBLE : FS_OPAQUE,
                               .rank = target,
                               .source = local,
                               .result = local},
          trial->patch);
    /* A get's data must be there once it has completed locally. */
    if (trial->action == FS_GET)
        verify(trial, target);
    trials_barrier(runtime);
    if (trial->action != FS_GET)
        verify(trial, origin);
}

/* Every rank adds to one word at once. Fetched values are then 0 to n - 1, each once. */
static void contend(enum fs_action action)
{
    const int64_t one = 1, total = (int64_t)DRAWS * window->size;
    int64_t *counter = (int64_t *)window->base, fetched = 0, sum = 0;
    *counter = 0;
    trials_barrier(runtime);
    for (int i = 0; i < DRAWS; i++) {
        issue((struct fs_transfer){.action = action,
                                   .op = FS_SUM,
                                   .element = FS_INT64,
                                   .urgency = FS_NOW,
                                   .source = &one,
                                   .result = &fetched},
              &WORD);
        sum += fetched;
    }
    trials_barrier(runtime);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (window->rank == 0 && *counter != total)
        verdict_fault("the total is %lld, not %lld", (long long)*counter, (long long)total);
    if (action == FS_FETCH && sum != total * (total - 1) / 2)
        verdict_fault("the fetched values are not 0 to %lld, each once", (long long)total - 1);
}

/* An adapter may be there and yet carry nothing, for instance under a low `ulimit -l`. */
static void print_rdma_transfers(void)
{
    long long count = runtime->backend.traffic().rdma_transfers;
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (window->rank == 0 && count > 0)
        printf("  %lld of the transfers went by RDMA\n", count);
}

void try_backend(const struct fs_runtime *opened)
{
    runtime = opened;
    verdict_step("creating a window");
    const struct fs_window_spec spec = {.memory = FS_ALLOCATED, .size = sizeof local, .unit = 1};
    window = runtime->backend.create(MPI_COMM_WORLD, &spec);
    if (!window) {
        const char *cause = runtime->is_native ? fs_native_failure() : "";
        verdict_fault("%s", *cause ? cause : "some rank could not have its part");
        verdict_agree();
        return;
    }
    if (runtime->is_native)
        verdict_guard_window(((struct fs_native_window *)window)->handle);
    exposed = (double *)window->base;

    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
        verdict_step(trials[i].name);
        /* Under the usual placements, these reach the same node and another one. */
        shift(&trials[i], 1);
        shift(&trials[i], window->size / 2);
        verdict_agree();
    }
    verdict_step("accumulates from every rank");
    contend(FS_ACCUMULATE);
    verdict_agree();
    verdict_step("fetch-and-add from every rank");
    contend(FS_FETCH);
    verdict_agree();

    verdict_step("freeing the window");
    if (!runtime->is_native)
        print_rdma_transfers();
    runtime->backend.destroy(window);
}
