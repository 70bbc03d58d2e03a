/* Comes to one barrier through thousands of chains of callers. With TEST_ROUTE it does so through a
 * library that is linked statically: one that is far from its caller, or one with Global Arrays'
 * names that is next to it. */
#include "tests/harness/harness.h"

#include <mpi.h>

enum { DIRECT, FAR, NAMED };

/* The linker puts these sections in the order of their names. */
#define AT(place) __attribute__((noinline, section(".text.sorted." #place)))
__asm__(".pushsection .text.sorted.2, \"ax\"\n.skip 5 << 20\n.popsection");

/* Changing it after a call keeps the caller's frame, and keeps two such calls apart. */
static volatile int steps;

AT(1) static void library_sync(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    steps++;
}

AT(3) static void far_caller(void)
{
    library_sync();
    steps++;
}

/* Two barriers in one call, as in GA_Destroy. */
AT(1) static void pnga_destroy(void)
{
    library_sync();
    library_sync();
    steps++;
}

AT(1) static void near_caller(void)
{
    pnga_destroy();
    steps++;
}

AT(1) static void branch(int depth, int route) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0) {
        branch(depth - 1, route);
        steps++;
        branch(depth - 1, route);
    } else if (route == DIRECT) {
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (route == FAR) {
        far_caller();
    } else {
        near_caller();
    }
    steps += 2;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    test_begin();
    branch(12, (int)test_setting("TEST_ROUTE", DIRECT));
    test_end();
    MPI_Finalize();
    return 0;
}
