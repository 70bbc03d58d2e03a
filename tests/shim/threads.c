/* Several threads of each rank at once, on one window and on their own. */
#include "tests/shim/support.h"

enum { THREADS = 2, ROUNDS = 40, INTS = 5000 };

static struct worker {
    struct window *w;
    MPI_Comm comm;
    int index, count, *tickets;
} workers[THREADS];

static void run_workers(struct worker model, void (*body)(int thread))
{
    for (int i = 0; i < THREADS; i++) {
        workers[i] = model;
        workers[i].index = i;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
    }
    run_threads(THREADS, body);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&workers[i].comm);
}

/* The threads flush at different intervals, so one is flushing while the other issues. */
static void draw_tickets(int thread)
{
    const struct worker *me = &workers[thread];
    const int one = 1;
    int *tickets = me->tickets + (size_t)me->index * me->count;
    for (int i = 0; i < me->count; i++) {
        tickets[i] = -1;
        MPI_Fetch_and_op(&one, &tickets[i], MPI_INT, 0, 0, MPI_SUM, me->w->win);
        if (i % (me->index ? 500 : 50) == 49 || i == me->count - 1) {
            MPI_Win_flush(0, me->w->win);
            EXPECT(tickets[i] > (i ? tickets[i - 1] : -1), "ticket %d is %d", i, tickets[i]);
        }
    }
}

THREADED_CASE(threads_share_one_counter)
{
    enum { DRAWS = 10000 };
    static int tickets[THREADS * DRAWS];
    for (int i = 0; i < 2; i++) {
        struct window w = window_open(i ? ALLOCATED : ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
        MPI_Win_lock_all(0, w.win);
        run_workers((struct worker){.w = &w, .count = DRAWS, .tickets = tickets}, draw_tickets);
        MPI_Win_unlock_all(w.win);
        expect_each_ticket_once(w.comm, tickets, COUNT_OF(tickets));
        EXPECT_EQ(own_int(&w, 0), w.rank == 0 ? w.ranks * THREADS * DRAWS : 0);
        window_close(&w);
    }
}

/* A process holds one lock on a target at a time, so each thread keeps to its own targets. */
static void lock_own_targets(int thread)
{
    const struct worker *me = &workers[thread];
    for (int round = 0; round < ROUNDS; round++) {
        for (int rank = me->index; rank < me->w->ranks; rank += THREADS) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, me->w->win);
            int value = read_int(me->w, rank, 0) + 1;
            put_int(me->w, &value, rank, 0);
            MPI_Win_unlock(rank, me->w->win);
        }
    }
}

static void lock_from_threads(struct window *w)
{
    run_workers((struct worker){.w = w}, lock_own_targets);
    meet(w);
    EXPECT_EQ(own_int(w, 0), ROUNDS * w->ranks);
}

THREADED_CASE(threads_lock_different_targets) { window_each(1, sizeof(int), lock_from_threads); }

static void live_with_own_windows(int thread)
{
    const struct worker *me = &workers[thread];
    int values[INTS], fetched[INTS];
    for (int round = 0; round < 2 * FLAVOURS; round++) {
        struct window w = window_open((round + me->index) % FLAVOURS, me->comm, 2 * INTS, 4);
        MPI_Datatype alternate = vector_of(INTS, 1, 2, MPI_INT);
        MPI_Aint start = at(&w, w.next, 0);
        fill_ints(values, INTS, 100 * me->index + round);
        MPI_Win_fence(0, w.win);
        MPI_Put(values, INTS, MPI_INT, w.next, start, 1, alternate, w.win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);

        MPI_Request request;
        MPI_Win_lock_all(0, w.win);
        MPI_Rget(fetched, INTS, MPI_INT, w.next, start, 1, alternate, w.win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect_ints(fetched, INTS, values[0]);
        MPI_Win_unlock_all(w.win);
        MPI_Type_free(&alternate);
        window_close(&w);
    }
}

THREADED_CASE(threads_make_and_free_windows_at_once)
{
    run_workers((struct worker){0}, live_with_own_windows);
}

static void lock_or_flush(int thread)
{
    const struct worker *me = &workers[thread];
    const int one = 1;
    for (int round = 0; round < 10 * ROUNDS; round++) {
        if (me->index) {
            MPI_Win_flush_all(me->w->win);
        } else {
            MPI_Win_lock(MPI_LOCK_SHARED, me->w->next, 0, me->w->win);
            add_int(me->w, &one, me->w->next, 0);
            MPI_Win_unlock(me->w->next, me->w->win);
        }
    }
}

THREADED_CASE(one_thread_flushes_while_another_locks_and_unlocks)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
    MPI_Win_lock(MPI_LOCK_SHARED, w.rank, 0, w.win);
    run_workers((struct worker){.w = &w}, lock_or_flush);
    MPI_Win_unlock(w.rank, w.win);
    meet(&w);
    EXPECT_EQ(own_int(&w, 0), 10 * ROUNDS);
    window_close(&w);
}

/* The threads may both see a message that only one of them can have. */
static void receive_and_reduce(int thread)
{
    const struct worker *me = &workers[thread];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        int received, sum;
        MPI_Isend(&round, 1, MPI_INT, me->w->next, 0, me->w->comm, &request);
        MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, me->w->comm, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        me->tickets[thread] += received;
        MPI_Allreduce(&round, &sum, 1, MPI_INT, MPI_SUM, me->comm);
        EXPECT_EQ(sum, round * me->w->ranks);
        MPI_Barrier(me->comm);
    }
}

THREADED_CASE(threads_wait_in_blocking_calls_at_once)
{
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
    int totals[THREADS] = {0};
    run_workers((struct worker){.w = &w, .tickets = totals}, receive_and_reduce);
    EXPECT_EQ(totals[0] + totals[1], ROUNDS * (ROUNDS - 1));
    window_close(&w);
}
