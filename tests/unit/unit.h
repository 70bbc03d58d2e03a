/* What the unit tests share: their suites, seeded rounds, and a failure that names its seed. */
#ifndef FARSIDE_TESTS_UNIT_H
#define FARSIDE_TESTS_UNIT_H

#include "config.h"
#include "tests/harness/harness.h"

#include <check.h>
#include <inttypes.h>

#ifdef FS_UCX_FOLDER
#define UCX_SUITES(X) X(ucx_wire, false)
#else
#define UCX_SUITES(X)
#endif

/* X(name, whether it needs MPI). Each is a file that defines add_NAME. */
#define SUITES(X)          \
    X(layouts, false)      \
    X(cursors, false)      \
    X(kernels, false)      \
    X(arena, false)        \
    X(region_table, false) \
    X(members, false)      \
    X(choices, true)       \
    X(topology, false)     \
    X(presence, false)     \
    X(quirks, false)       \
    X(debug, false)        \
    UCX_SUITES(X)          \
    X(settings, true)      \
    X(to_mpi, true)        \
    X(from_mpi, true)

#define DECLARE_SUITE(name, needs_mpi) void add_##name(TCase *tests);
SUITES(DECLARE_SUITE)

/* Round i is seeded with TEST_SEED + i, so any round can be replayed as the first. TEST_REPEAT
 * multiplies the number of rounds. */
#define FOR_ROUNDS(count) for (long round = 0; start_round(round, count); round++)
bool start_round(long round, long count);
extern uint64_t round_seed;

/* Check's own assertions write to a file even when they hold, which is too slow for inner loops. */
#define VERIFY(condition, format, ...)                                                 \
    do {                                                                               \
        if (!(condition))                                                              \
            ck_abort_msg(format " (replay with TEST_SEED=%" PRIu64 ")", ##__VA_ARGS__, \
                         round_seed);                                                  \
    } while (0)
#define VERIFY_TRUE(condition) VERIFY(condition, "%s", #condition)

uint64_t random_bits(void);
/* Both ends included. */
int between(int low, int high);
bool one_in(int count);
void randomise(void *memory, size_t bytes);

#define ONE_OF(array) ((array)[between(0, COUNT_OF(array) - 1)])

#endif
