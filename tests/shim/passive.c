/* Passive-target epochs: locks, flushes, and what they complete. */
#include "tests/shim/support.h"

enum { INTS = 20000, ROUNDS = 12 };

/* An update by get and put, or by load and store, survives only under mutual exclusion. */
WINDOW_CASE(exclusive_locks_exclude, 2, int)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        if (w->rank == 0 && round % 2) {
            int *cells = w->base;
            cells[1] = ++cells[0];
        } else {
            int value = read_int(w, 0, 0) + 1;
            put_int(w, &value, 0, 0);
            MPI_Win_flush(0, w->win);
            put_int(w, &value, 0, 1);
            MPI_Win_flush_local(0, w->win);
        }
        MPI_Win_unlock(0, w->win);

        /* Nor may a reader come between the two halves. */
        if (round % 3)
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        else
            MPI_Win_lock_all(0, w->win);
        int first = read_int(w, 0, 0);
        EXPECT_EQ(read_int(w, 0, 1), first);
        if (round % 3)
            MPI_Win_unlock(0, w->win);
        else
            MPI_Win_unlock_all(w->win);
    }
    meet(w);
    EXPECT_EQ(own_int(w, 0), w->rank == 0 ? ROUNDS * w->ranks : 0);
}

WINDOW_CASE(shared_locks_are_held_together, 1, int)
{
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
    take_ticket(w, 0, 0);
    meet(w);
    EXPECT_EQ(read_int(w, 0, 0), w->ranks);
    MPI_Win_unlock(0, w->win);
}

/* The holder's slow store must come before the waiter's get, and the other way round. */
WINDOW_CASE(a_lock_on_oneself_is_held_on_return, 1, int)
{
    for (int holder = 0; holder < 2 && w->ranks > 1; holder++) {
        int value = holder + 1, held = holder ? w->ranks - 1 : 0;
        if (w->rank == held) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
            if (held)
                read_int(w, 0, 0);
            meet(w);
            sleep_milliseconds(3);
            put_int(w, &value, 0, 0);
        } else {
            meet(w);
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
            EXPECT_EQ(w->rank == 0 ? own_int(w, 0) : read_int(w, 0, 0), value);
        }
        MPI_Win_unlock(0, w->win);
        meet(w);
    }
}

/* Epochs of one operation can travel as one message; they must still queue for the lock. */
WINDOW_CASE(short_epochs_under_contention, 64, int)
{
    int block[60], tickets[ROUNDS], one = 1;
    for (int round = 0; round < ROUNDS; round++) {
        fill_ints(block, 60, 1000 * w->rank + round);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        MPI_Put(block, 60, MPI_INT, 0, at(w, 0, 4), 60, MPI_INT, w->win);
        MPI_Win_unlock(0, w->win);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        MPI_Get(block, 60, MPI_INT, 0, at(w, 0, 4), 60, MPI_INT, w->win);
        MPI_Win_unlock(0, w->win);
        expect_ints(block, 60, block[0]);

        MPI_Win_lock(round % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        MPI_Fetch_and_op(&one, &tickets[round], MPI_INT, 0, at(w, 0, 0), MPI_SUM, w->win);
        MPI_Win_unlock(0, w->win);

        /* The odd ranks' one-operation epochs race with the even ranks' get and put. */
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        int value = w->rank % 2 ? 1 : read_int(w, 0, 1) + 1;
        (w->rank % 2 ? add_int : put_int)(w, &value, 0, 1);
        MPI_Win_unlock(0, w->win);

        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        MPI_Win_unlock(0, w->win);
    }
    expect_each_ticket_once(w->comm, tickets, ROUNDS);
    EXPECT_EQ(own_int(w, 1), w->rank == 0 ? ROUNDS * w->ranks : 0);
}

WINDOW_CASE(several_locks_at_once, 1, int)
{
    for (int round = 0; round < 4; round++) {
        int values[w->ranks];
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, MPI_PROC_NULL, 0, w->win);
        for (int rank = 0; rank < w->ranks; rank++) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
            values[rank] = read_int(w, rank, 0) + 1;
            put_int(w, &values[rank], rank, 0);
        }
        MPI_Win_flush(MPI_PROC_NULL, w->win);
        MPI_Win_flush_local(MPI_PROC_NULL, w->win);
        MPI_Win_flush_all(w->win);
        MPI_Win_unlock(MPI_PROC_NULL, w->win);
        for (int i = 0; i < w->ranks; i++)
            MPI_Win_unlock((i + round) % w->ranks, w->win);
    }
    meet(w);
    EXPECT_EQ(own_int(w, 0), 4 * w->ranks);
}

WINDOW_CASE(unchecked_locks_leave_the_queue_sound, 1, int)
{
    static const int kinds[] = {MPI_LOCK_EXCLUSIVE, MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE};
    MPI_Win_lock_all(MPI_MODE_NOCHECK, w->win);
    add_int(w, &w->ranks, w->next, 0);
    MPI_Win_unlock_all(w->win);
    meet(w);
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        MPI_Win_lock(kinds[i], w->next, i < 2 ? MPI_MODE_NOCHECK : 0, w->win);
        EXPECT_EQ(take_ticket(w, w->next, 0), w->ranks + i);
        MPI_Win_unlock(w->next, w->win);
    }
}

static void flush_by(const struct window *w, bool local, bool all)
{
    if (all)
        (local ? MPI_Win_flush_local_all : MPI_Win_flush_all)(w->win);
    else
        (local ? MPI_Win_flush_local : MPI_Win_flush)(w->next, w->win);
}

WINDOW_CASE(flushes_complete_what_they_promise, INTS, int)
{
    static int buffer[INTS];
    MPI_Aint start = at(w, w->next, 0);
    MPI_Win_lock_all(0, w->win);
    for (int round = 0; round < 8; round++) {
        int count = round & 1 ? INTS : 3;
        bool all = round & 2;
        fill_ints(buffer, count, 10 * round + w->rank);
        if (round & 4)
            MPI_Accumulate(buffer, count, MPI_INT, w->next, start, count, MPI_INT, MPI_REPLACE,
                           w->win);
        else
            MPI_Put(buffer, count, MPI_INT, w->next, start, count, MPI_INT, w->win);
        flush_by(w, true, all);
        memset(buffer, -1, sizeof buffer);
        flush_by(w, false, all);
        meet(w);
        MPI_Win_sync(w->win);
        expect_ints(w->base, count, 10 * round + w->previous);
        MPI_Get(buffer, count, MPI_INT, w->next, start, count, MPI_INT, w->win);
        flush_by(w, true, all);
        expect_ints(buffer, count, 10 * round + w->rank);
        meet(w);
    }
    MPI_Win_unlock_all(w->win);
}

/* The target frees the window at once: that must wait for the others' epochs. */
CASE(free_waits_for_every_origin)
{
    int cell = 0;
    MPI_Win win;
    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (test_rank != 0) {
        sleep_milliseconds(5);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Accumulate(&test_ranks, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
        MPI_Win_unlock(0, win);
    }
    MPI_Win_free(&win);
    EXPECT_EQ(cell, test_rank == 0 ? test_ranks * (test_ranks - 1) : 0);
}

/* Ranks 0 and 1 each hold their own share of MPI_Win_lock_all, and a writer queues on each. If the
 * rest of their locks now waited behind those writers, nobody could go on. */
WINDOW_CASE(lock_all_gets_past_the_writers_that_wait_for_it, 1, int)
{
    if (w->ranks < 4)
        return;
    const int one = 1, target = 1 - w->rank % 2;
    if (w->rank < 2) {
        MPI_Win_lock_all(0, w->win);
        meet(w);
        sleep_milliseconds(10);
        add_int(w, &one, target, 0);
        MPI_Win_unlock_all(w->win);
    } else {
        meet(w);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w->win);
        int value = read_int(w, target, 0) + 1;
        put_int(w, &value, target, 0);
        MPI_Win_unlock(target, w->win);
    }
    meet(w);
    EXPECT_EQ(own_int(w, 0), w->rank < 2 ? (w->ranks + w->rank) / 2 : 0);
}

/* At the edge of a grid, the only neighbour may be MPI_PROC_NULL. */
WINDOW_CASE(a_lock_on_the_null_rank_is_an_epoch, 1, int)
{
    MPI_Win_lock(MPI_LOCK_SHARED, MPI_PROC_NULL, 0, w->win);
    EXPECT_EQ(MPI_Win_flush_all(w->win), MPI_SUCCESS);
    EXPECT_EQ(MPI_Win_flush_local_all(w->win), MPI_SUCCESS);
    MPI_Win_unlock(MPI_PROC_NULL, w->win);
}
