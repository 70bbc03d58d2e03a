/* What every multi-rank test program shares: expectations, named cases and seeded randomness.
 *
 * A program passes by exiting 0 after rank 0 has printed "No Errors". The first failed
 * expectation prints its place, the case and the seed, and ends the job. */
#ifndef FARSIDE_TESTS_HARNESS_H
#define FARSIDE_TESTS_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of MPI_COMM_WORLD; set by test_begin. */
extern int test_rank, test_ranks;

struct test_case {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define TEST_CASE(function) {#function, function}
/* clang-format on */
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#define EXPECT(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define EXPECT_TRUE(condition) EXPECT(condition, "%s", #condition)
/* For any real or integer type: long double holds them all exactly. */
/* NOLINTBEGIN(bugprone-integer-division): a quotient of integers is meant to be whole */
#define EXPECT_EQ(actual, expected) \
    test_equal((long double)(actual), (long double)(expected), #actual, __FILE__, __LINE__)
/* NOLINTEND(bugprone-integer-division) */

/* Call once MPI is running. */
void test_begin(void);
/* Runs the cases that the command line names, or all of them if it names none. */
void test_run(const struct test_case *cases, int count, int argc, char **argv);
/* Collective; prints the verdict. */
void test_end(void);

_Noreturn void test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void test_equal(long double actual, long double expected, const char *what, const char *file,
                int line);

/* Zeroed memory, or the end of the test. */
void *test_alloc(size_t bytes);
/* A whole number from the environment. */
long test_setting(const char *name, long fallback);

/* TEST_SEED, or 1. */
uint64_t test_seed(void);
uint64_t test_random(uint64_t *state);
/* Uniform over low to high, both included. */
int test_between(uint64_t *state, int low, int high);

#endif
