/* MPI programs that deadlock, or only wait for a slow rank. cases.py checks what is said. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>

#include "tests/hangs/scene.h"

static MPI_Win new_window(const char *name)
{
    MPI_Win win;
    int *memory;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    MPI_Win_set_name(win, name);
    return win;
}

/* MPI may put off a lock until it is needed. */
static void acquire(int type, int rank, MPI_Win win)
{
    MPI_Win_lock(type, rank, 0, win);
    MPI_Win_flush(rank, win);
}

static MPI_Group group_of(int first, int last)
{
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{first, last, 1}}, &group);
    MPI_Group_free(&world);
    return group;
}

static void ring(void)
{
    MPI_Win win = new_window("halo");
    acquire(MPI_LOCK_EXCLUSIVE, test_rank, win);
    MPI_Barrier(MPI_COMM_WORLD);
    acquire(MPI_LOCK_EXCLUSIVE, next_rank(), win);
}

/* Ranks 0 and 1 lock two windows in opposite orders, at a rank that works and so says nothing. */
static void crossed_at_a_busy_host(void)
{
    MPI_Win wins[] = {new_window("left"), new_window("right\033[2J\n%s")};
    const int host = test_ranks - 1;
    if (test_rank < 2)
        acquire(test_rank ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, host, wins[test_rank]);
    MPI_Barrier(MPI_COMM_WORLD);
    if (test_rank < 2)
        acquire(MPI_LOCK_EXCLUSIVE, host, wins[1 - test_rank]);
    work();
}

/* Rank 1 would share rank 0's lock, if rank 2 had not asked for it first. */
static void reader_behind_a_writer(void)
{
    MPI_Win table = new_window("table"), log = new_window("log");
    if (test_rank < 2)
        acquire(test_rank ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, test_rank ? log : table);
    MPI_Barrier(MPI_COMM_WORLD);
    if (test_rank == 0)
        acquire(MPI_LOCK_EXCLUSIVE, 0, log);
    if (test_rank == 2)
        acquire(MPI_LOCK_EXCLUSIVE, 0, table);
    /* Once the writer is in the queue, this stops getting through. */
    for (;; MPI_Win_unlock(0, table))
        acquire(MPI_LOCK_SHARED, 0, table);
}

static void barrier_under_a_lock(void)
{
    MPI_Win win = new_window("halo");
    if (test_rank == 0)
        acquire(MPI_LOCK_EXCLUSIVE, 1, win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (test_rank == 1)
        acquire(MPI_LOCK_SHARED, 1, win);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void fence_against_finalize(void)
{
    MPI_Win win = new_window("halo");
    if (is_last_rank()) {
        MPI_Finalize();
        exit(EXIT_SUCCESS);
    }
    MPI_Win_fence(0, win);
}

static void start_before_post(void)
{
    MPI_Win win = new_window("halo");
    MPI_Win_start(group_of(next_rank(), next_rank()), 0, win);
    MPI_Get(&(char){0}, 1, MPI_CHAR, next_rank(), 0, 1, MPI_CHAR, win);
    MPI_Win_complete(win);
}

static void slow_holder(void)
{
    MPI_Win win = new_window("halo");
    if (is_last_rank())
        acquire(MPI_LOCK_EXCLUSIVE, 0, win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_last_rank())
        work();
    else
        acquire(MPI_LOCK_EXCLUSIVE, 0, win);
    MPI_Win_unlock(0, win);
    MPI_Win_free(&win);
}

static void slow_to_fence(void)
{
    MPI_Win win = new_window("halo");
    if (test_rank == 1)
        work();
    MPI_Win_fence(0, win);
}

static void slow_to_create(void)
{
    if (test_rank == 1)
        work();
    new_window("halo");
}

/* Rank 0 is the target, and of its origins only rank 2 is slow. */
static void slow_to_complete(void)
{
    MPI_Win win = new_window("halo");
    if (test_rank == 0) {
        MPI_Win_post(group_of(1, test_ranks - 1), 0, win);
        MPI_Win_wait(win);
    } else {
        MPI_Win_start(group_of(0, 0), 0, win);
        if (test_rank == 2)
            work();
        MPI_Win_complete(win);
    }
    work();
}

static void *work_and_unlock(void *win)
{
    work();
    MPI_Win_unlock(test_rank, *(MPI_Win *)win);
    return NULL;
}

/* The same cycle as in `ring`, but other threads undo it. */
static void threads_undo_a_ring(void)
{
    pthread_t thread;
    MPI_Win win = new_window("halo");
    acquire(MPI_LOCK_EXCLUSIVE, test_rank, win);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQ(pthread_create(&thread, NULL, work_and_unlock, &win), 0);
    acquire(MPI_LOCK_EXCLUSIVE, next_rank(), win);
    MPI_Win_unlock(next_rank(), win);
    pthread_join(thread, NULL);
    MPI_Win_free(&win);
}

static void nothing(void) {}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        TEST_CASE(ring),
        TEST_CASE(crossed_at_a_busy_host),
        TEST_CASE(reader_behind_a_writer),
        TEST_CASE(barrier_under_a_lock),
        TEST_CASE(fence_against_finalize),
        TEST_CASE(start_before_post),
        TEST_CASE(slow_holder),
        TEST_CASE(slow_to_fence),
        TEST_CASE(slow_to_create),
        TEST_CASE(slow_to_complete),
        TEST_CASE(threads_undo_a_ring),
        TEST_CASE(nothing),
    };
    int level;
    MPI_Init_thread(&argc, &argv,
                    test_setting("TEST_THREADED", 0) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &level);
    play(cases, COUNT_OF(cases), argc, argv);
    return MPI_Finalize();
}
