/* With FARSIDE_TIMEOUT set, a wait says what it is for. Rank 1 keeps rank 0 waiting until it has
 * read that in rank 0's standard error, so each case hangs if nothing is said. Needs two ranks. */
#include <regex.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/shim/support.h"

static int saved_stderr;
static FILE *said;

static void start_listening(void)
{
    char path[64];
    if (test_rank == 0) {
        EXPECT_TRUE(said = tmpfile());
        saved_stderr = dup(STDERR_FILENO);
        dup2(fileno(said), STDERR_FILENO);
        snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), fileno(said));
    }
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (test_rank == 1)
        EXPECT_TRUE(said = fopen(path, "r"));
}

static void stop_listening(void)
{
    if (test_rank == 0) {
        dup2(saved_stderr, STDERR_FILENO);
        close(saved_stderr);
    }
    fclose(said);
}

static void hold_until_said(const char *pattern)
{
    if (test_rank != 1)
        return;
    regex_t expected;
    char text[4096] = "";
    EXPECT_EQ(regcomp(&expected, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE), 0);
    while (regexec(&expected, text, 0, NULL, 0) != 0) {
        sleep_milliseconds(5);
        EXPECT_TRUE(pread(fileno(said), text, sizeof text - 1, 0) >= 0);
    }
    regfree(&expected);
}

#define WAITING_FOR(what) "^farside: rank 0: still waiting .* for .*" what ".*window [0-9]"

CASE(waits_explain_themselves)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
    MPI_Group other = group_of(&w, w.next);
    start_listening();
    if (w.rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w.win);
        meet(&w);
        hold_until_said(WAITING_FOR("lock.*rank 1"));
    } else {
        meet(&w);
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w.win);
        read_int(&w, 1, 0);
    }
    MPI_Win_unlock(1, w.win);

    hold_until_said(WAITING_FOR("MPI_Win_fence.*rank 1"));
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);

    /* Between nodes the origin goes ahead, and what it then waits for is the result. */
    int fetched;
    hold_until_said(WAITING_FOR("(MPI_Win_post|a get).*rank 1"));
    MPI_Win_post(other, 0, w.win);
    MPI_Win_start(other, 0, w.win);
    MPI_Get(&fetched, 1, MPI_INT, w.next, 0, 1, MPI_INT, w.win);
    hold_until_said(WAITING_FOR("MPI_Win_complete"));
    MPI_Win_complete(w.win);
    MPI_Win_wait(w.win);

    hold_until_said(WAITING_FOR("MPI_Win_free.*rank 1"));
    MPI_Group_free(&other);
    window_close(&w);
    stop_listening();
}
