/* Runs one suite of unit tests, and supplies their random numbers. */
#include "mpi_shim/lifecycle/mpi_init.h"
#include "tests/unit/unit.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t round_seed;
static uint64_t state;

/* The core wraps MPI_Init, and leaves these to whoever links it. */
void fs_before_mpi_init(void) {}
void fs_after_mpi_init(void) {}

bool start_round(long round, long count)
{
    if (round >= count * test_setting("TEST_REPEAT", 1))
        return false;
    state = round_seed = test_seed() + round;
    return true;
}

uint64_t random_bits(void) { return test_random(&state); }
int between(int low, int high) { return test_between(&state, low, high); }
bool one_in(int count) { return between(1, count) == 1; }

void randomise(void *memory, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        const uint64_t bits = random_bits();
        memcpy((char *)memory + done, &bits,
               bytes - done < sizeof bits ? bytes - done : sizeof bits);
    }
}

static int run(const char *name, void (*add)(TCase *), bool needs_mpi)
{
    /* A crash has no chance to name its round, but the first seed leads there again. */
    printf("TEST_SEED=%" PRIu64 "\n", round_seed = test_seed());
    fflush(stdout);
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, 0);
    add(tests);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    if (needs_mpi) {
        MPI_Init(NULL, NULL);
        srunner_set_fork_status(runner, CK_NOFORK);
    }
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    if (needs_mpi)
        MPI_Finalize();
    if (passed)
        puts("No Errors");
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

#define RUN_IF_NAMED(name, needs_mpi)             \
    if (argc == 2 && strcmp(argv[1], #name) == 0) \
        return run(#name, add_##name, needs_mpi);
#define WORD(name, needs_mpi) " " #name

int main(int argc, char **argv)
{
    SUITES(RUN_IF_NAMED)
    if (argc == 2 && strcmp(argv[1], "--list") == 0)
        return puts(SUITES(WORD)) == EOF;
    fprintf(stderr, "%s: name one suite of%s\n", argv[0], SUITES(WORD));
    return EXIT_FAILURE;
}
