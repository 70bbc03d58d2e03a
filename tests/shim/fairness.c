/* Locks are granted in the order of asking, wherever the origins are. Needs three ranks or more. */
#include "tests/shim/support.h"

enum { ATTEMPTS = 5, SPACING_MILLISECONDS = 20 };

/* While one rank holds rank 0's lock, the others ask for it in turn, each then drawing a ticket.
 * The holder and the order rotate with `holder` and `step`. */
static bool served_in_turn(const struct window *w, int holder, int step, int spacing)
{
    int turn = ((w->rank - holder) * step + w->ranks) % w->ranks, ticket = 0;
    if (turn == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        ticket = take_ticket(w, 0, 0);
    }
    MPI_Bcast(&ticket, 1, MPI_INT, holder, w->comm);
    meet(w);
    sleep_milliseconds(spacing * (turn ? turn - 1 : w->ranks - 1));
    int in_turn = true;
    if (turn != 0) {
        /* A reader may not pass the writer ahead of it to join an earlier reader. */
        MPI_Win_lock(turn % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        in_turn = take_ticket(w, 0, 0) == ticket + turn;
    }
    MPI_Win_unlock(0, w->win);
    MPI_Allreduce(MPI_IN_PLACE, &in_turn, 1, MPI_INT, MPI_LAND, w->comm);
    return in_turn;
}

/* Nothing tells a program that a request has joined the queue, so the requests are spaced in time.
 * A loaded machine can upset that, and gets another attempt with wider spacing; a lock that favours
 * some origins fails one of the two directions at any spacing. */
CASE(locks_are_first_come_first_served)
{
    EXPECT_TRUE(test_ranks >= 3);
    for (int i = 0; i < 4; i++) {
        struct window w = window_open(i % 3 ? ALLOCATED : ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
        int attempt = 0;
        while (!served_in_turn(&w, i / 2, i % 2 ? 1 : -1, SPACING_MILLISECONDS << attempt))
            EXPECT(++attempt < ATTEMPTS, "order %d was never kept", i);
        window_close(&w);
    }
}

/* The readers' epochs overlap, and go on until they see the writer's mark. */
CASE(readers_do_not_starve_a_writer)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 2, sizeof(int));
    for (int writer = 0; writer < w.ranks; writer++) {
        int mark = writer + 1;
        meet(&w);
        if (w.rank == writer) {
            sleep_milliseconds(10);
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
            put_int(&w, &mark, 0, 0);
            MPI_Win_unlock(0, w.win);
        }
        for (int seen = 0; seen != mark;) {
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
            seen = read_int(&w, 0, 0);
            sleep_milliseconds(2 + w.rank);
            EXPECT_EQ(read_int(&w, 0, 0), seen);
            MPI_Win_unlock(0, w.win);
        }
    }
    window_close(&w);
}
