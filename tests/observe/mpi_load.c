/* MPI programs whose profiles are known. */
#include "tests/harness/harness.h"
#include "tests/harness/process.h"
#include "tests/observe/load.h"

#include <mpi.h>
#include <stdlib.h>

static MPI_Win hot, cold[COLD_WINDOWS];
static char buffer[HOT_BYTES];
static int next;

static MPI_Win allocate(MPI_Aint bytes, MPI_Comm comm)
{
    MPI_Win win;
    void *base;
    MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm, &base, &win);
    return win;
}

static void create(void)
{
    const char *name = getenv("TEST_NAME");
    for (int i = 0; i < COLD_WINDOWS; i++) {
        cold[i] = allocate(COLD_BYTES * (i + 2), MPI_COMM_WORLD);
        MPI_Win_lock_all(0, cold[i]);
    }
    hot = allocate(HOT_BYTES, MPI_COMM_WORLD);
    MPI_Win_set_name(hot, name ? name : "hot");
    MPI_Win_lock_all(0, hot);
}

/* Each way of completing a get takes its turn. The third is how ARMCI-MPI gets. */
static void get_hot(void)
{
    static int turn;
    MPI_Request request;
    if (++turn % 3 == 0) {
        MPI_Get(buffer, HOT_BYTES, MPI_BYTE, next, 0, HOT_BYTES, MPI_BYTE, hot);
        MPI_Win_flush_all(hot);
    } else if (turn % 3 == 1) {
        MPI_Rget(buffer, HOT_BYTES, MPI_BYTE, next, 0, HOT_BYTES, MPI_BYTE, hot, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Get_accumulate(NULL, 0, MPI_BYTE, buffer, HOT_BYTES, MPI_BYTE, next, 0, HOT_BYTES,
                           MPI_BYTE, MPI_NO_OP, hot);
        MPI_Win_flush_local(next, hot);
    }
}

static void draw_ticket(MPI_Win win)
{
    int ticket;
    MPI_Fetch_and_op(&(int){1}, &ticket, MPI_INT, 0, COLD_BYTES, MPI_SUM, win);
    MPI_Win_flush(0, win);
}

static void touch_cold(void)
{
    const int ints = COLD_BYTES / sizeof(int);
    for (int i = 0; i < COLD_WINDOWS; i++) {
        MPI_Put(buffer, ints, MPI_INT, next, 0, ints, MPI_INT, cold[i]);
        MPI_Win_flush(next, cold[i]);
        MPI_Accumulate(buffer, ints, MPI_INT, next, 0, ints, MPI_INT, MPI_SUM, cold[i]);
        MPI_Win_flush(next, cold[i]);
    }
    for (int i = 0; i < TICKETS; i++)
        draw_ticket(cold[0]);
}

static void barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void close_window(MPI_Win *win)
{
    MPI_Win_unlock_all(*win);
    MPI_Win_free(win);
}

static void destroy(void)
{
    for (int i = 0; i < COLD_WINDOWS; i++)
        close_window(&cold[i]);
    close_window(&hot);
}

static void planted(void)
{
    load_run(&(struct load){create, get_hot, touch_cold, barrier, destroy});
}

enum { NAP = 200 };

static void nap_on(int rank)
{
    if (test_rank == rank)
        sleep_milliseconds(NAP);
}

/* Rank 0 waits for a nap of rank 1's in a lock, a fence, a reduction and a receive. The window's
 * ranks are the world's in reverse. Needs two ranks. */
static void each_wait(void)
{
    MPI_Comm reversed;
    int word = 0;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -test_rank, &reversed);
    MPI_Win win = allocate(COLD_BYTES, reversed);
    MPI_Win_set_name(win, "contended");
    if (test_rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    barrier();
    nap_on(1);
    if (test_rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Put(&word, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    }
    MPI_Win_unlock(0, win);
    barrier();
    nap_on(1);
    MPI_Win_fence(0, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    nap_on(1);
    MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    nap_on(1);
    if (test_rank == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Win_free(&win);
    MPI_Comm_free(&reversed);
}

/* Each is of another size, and so wants a row of its own. */
static void many_windows(void)
{
    for (long i = test_setting("TEST_WINDOWS", 1); i > 0; i--) {
        MPI_Win win = allocate(i, MPI_COMM_WORLD);
        MPI_Win_free(&win);
    }
}

static void draw_tickets(int thread)
{
    (void)thread;
    for (int i = 0; i < 1000; i++)
        draw_ticket(hot);
}

static void four_threads(void)
{
    hot = allocate(2 * COLD_BYTES, MPI_COMM_WORLD);
    MPI_Win_lock_all(0, hot);
    run_threads(4, draw_tickets);
    close_window(&hot);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {TEST_CASE(planted), TEST_CASE(each_wait),
                                             TEST_CASE(many_windows), TEST_CASE(four_threads)};
    int provided;
    MPI_Init_thread(&argc, &argv,
                    test_setting("TEST_THREADED", 0) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    test_begin();
    next = (test_rank + 1) % test_ranks;
    test_run(cases, COUNT_OF(cases), argc, argv);
    test_end();
    MPI_Finalize();
    return 0;
}
