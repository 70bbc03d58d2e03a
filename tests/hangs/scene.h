/* What the programs that hang on purpose share. */
#ifndef FARSIDE_TESTS_HANGS_SCENE_H
#define FARSIDE_TESTS_HANGS_SCENE_H

#include "tests/harness/harness.h"

static inline bool is_last_rank(void) { return test_rank == test_ranks - 1; }

/* In a ring of TEST_RING ranks, or of all. A rank outside the ring works instead of returning. */
int next_rank(void);

/* Keeps out of MPI and ARMCI for TEST_WORK_SECONDS, or for longer than any test runs. */
void work(void);

/* Runs the case that the command line names. With TEST_END_SECONDS, the process ends that much
 * later with status 3, so that a test can see all that a hanging job says meanwhile. */
void play(const struct test_case *cases, int count, int argc, char **argv);

#endif
