/* What a program does beside ARMCI. The argument names it. */
#include "tests/harness/harness.h"
#include "tests/harness/process.h"
#include "tests/transparency/file_work.h"

#include <armci.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long **counters;

static void allocate(void)
{
    counters = test_alloc(test_ranks * sizeof *counters);
    ARMCI_Malloc((void **)counters, sizeof(long));
    *counters[test_rank] = 0;
    ARMCI_Barrier();
}

/* Rank 0 waits in a call of the library's own, so only its thread can answer the others. */
static void count_ranks(void)
{
    long ticket, sum = 1;
    sleep_milliseconds(test_rank ? 50 : 0);
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &ticket, counters[0], 1, 0);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(ARMCI_GetValueLong(counters[0], 0), sum);
    ARMCI_Free(counters[test_rank]);
    free(counters);
    test_end();
}

static int tidy_up(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    EXPECT_TRUE(ARMCI_Initialized());
    if (!counters)
        allocate();
    count_ranks();
    return ARMCI_Finalize();
}

static void finalize_at_exit(void) { ARMCI_Finalize(); }

static void fork_a_child_that_exits(void)
{
    int status;
    atexit(finalize_at_exit);
    if (test_rank != 0)
        return;
    const pid_t child = fork();
    if (child == 0)
        exit(EXIT_SUCCESS);
    EXPECT_TRUE(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    EXPECT_EQ(argc, 2);
    const char *what = argv[1];
    if (strcmp(what, "callback") == 0 || strcmp(what, "first-window") == 0) {
        int key;
        MPI_Init(NULL, NULL);
        test_begin();
        /* Being set before ARMCI starts, it is called after anything that ARMCI sets. */
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, tidy_up, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
        ARMCI_Init();
        if (strcmp(what, "callback") == 0)
            allocate();
        return MPI_Finalize();
    }
    ARMCI_Init();
    test_begin();
    allocate();
    (strcmp(what, "fork") == 0 ? fork_a_child_that_exits : file_work)();
    count_ranks();
    return ARMCI_Finalize();
}
