/* Expectations, named cases and random numbers. */
#include "tests/harness/harness.h"

#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int test_rank, test_ranks;
static const char *current_case = "main";

void test_begin(void)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &test_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &test_ranks);
}

static void run_case(const struct test_case *one)
{
    current_case = one->name;
    one->run();
}

void test_run(const struct test_case *cases, int count, int argc, char **argv)
{
    for (int i = 0; argc < 2 && i < count; i++)
        run_case(&cases[i]);
    for (int arg = 1; arg < argc; arg++) {
        int i = 0;
        while (i < count && strcmp(cases[i].name, argv[arg]) != 0)
            i++;
        EXPECT(i < count, "no case is called %s", argv[arg]);
        run_case(&cases[i]);
    }
}

void test_end(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (test_rank == 0)
        puts("No Errors");
    fflush(stdout);
}

void test_fail(const char *file, int line, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: rank %d: %s: FAILED: %s (replay with TEST_SEED=%llu)\n", file, line,
            test_rank, current_case, text, (unsigned long long)test_seed());
    /* MPI_Abort can lose the line. After a plain exit, MPICH 5's launcher leaves the other ranks
     * running if it reaps this one before it sees its socket close. */
    raise(SIGKILL);
    _Exit(EXIT_FAILURE);
}

void test_equal(long double actual, long double expected, const char *what, const char *file,
                int line)
{
    if (actual != expected)
        test_fail(file, line, "%s is %.20Lg, not %.20Lg", what, actual, expected);
}

void *test_alloc(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    EXPECT(memory, "no memory for %zu bytes", bytes);
    return memory;
}

long test_setting(const char *name, long fallback)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 0) : fallback;
}

uint64_t test_seed(void) { return (uint64_t)test_setting("TEST_SEED", 1); }

/* SplitMix64: any state, 0 included, gives a good stream. */
uint64_t test_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

int test_between(uint64_t *state, int low, int high)
{
    return low + (int)(test_random(state) % (uint64_t)(high - low + 1));
}

#ifdef __SANITIZE_ADDRESS__
/* Plug-ins stay loaded, so that their leaks can be told from ours by name. */
__attribute__((visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}
#endif
