/* Locks that the shim defers must act as if they had been acquired at once. In each case rank 0
 * holds a lock that the last rank asks for, and pauses so that the other can go wrong meanwhile. */
#include "tests/shim/support.h"

enum { PAUSE_MILLISECONDS = 30, FINAL = 2 };

static bool is_last(const struct window *w) { return w->rank == w->ranks - 1 && w->rank > 0; }

static void lock_rank_zero(const struct window *w, bool all)
{
    if (all)
        MPI_Win_lock_all(0, w->win);
    else
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
}

static void unlock_rank_zero(const struct window *w, bool all)
{
    if (all)
        MPI_Win_unlock_all(w->win);
    else
        MPI_Win_unlock(0, w->win);
}

/* Rank 0 takes the window's lock before the others go on, and keeps it for a while. */
static void hold(const struct window *w)
{
    if (w->rank == 0) {
        lock_rank_zero(w, false);
        *(int *)w->base = 1;
    }
    meet(w);
    if (w->rank == 0)
        sleep_milliseconds(PAUSE_MILLISECONDS);
}

static void release(const struct window *w)
{
    *(int *)w->base = FINAL;
    unlock_rank_zero(w, false);
}

/* Both ranks lock the first window and then the second, but the last rank uses the second first. */
CASE(two_windows_are_locked_in_the_order_asked)
{
    for (int kinds = 0; kinds < 4; kinds++) {
        struct window first = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
        struct window second = window_open(ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
        hold(&first);
        if (first.rank == 0) {
            lock_rank_zero(&second, false);
            release(&second);
            release(&first);
        } else if (is_last(&first)) {
            lock_rank_zero(&first, kinds & 1);
            lock_rank_zero(&second, kinds & 2);
            EXPECT_EQ(read_int(&second, 0, 0), FINAL);
            EXPECT_EQ(read_int(&first, 0, 0), FINAL);
            unlock_rank_zero(&second, kinds & 2);
            unlock_rank_zero(&first, kinds & 1);
        }
        window_close(&second);
        window_close(&first);
    }
}

CASE(a_lock_guards_data_in_another_window)
{
    for (int open_before = 0; open_before < 2; open_before++) {
        struct window mutex = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
        struct window data = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
        if (open_before || !is_last(&data))
            MPI_Win_lock_all(MPI_MODE_NOCHECK, data.win);
        hold(&mutex);
        if (data.rank == 0) {
            *(int *)data.base = FINAL;
            release(&mutex);
        } else if (is_last(&data)) {
            lock_rank_zero(&mutex, false);
            if (!open_before)
                MPI_Win_lock_all(MPI_MODE_NOCHECK, data.win);
            EXPECT_EQ(read_int(&data, 0, 0), FINAL);
            unlock_rank_zero(&mutex, false);
        }
        MPI_Win_unlock_all(data.win);
        window_close(&data);
        window_close(&mutex);
    }
}

/* The last rank lets go of its own lock only after asking for rank 0's. */
CASE(locks_go_hand_over_hand)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
    if (is_last(&w))
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w.rank, 0, w.win);
    hold(&w);
    if (w.rank == 0) {
        int early;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, w.comm, &early, MPI_STATUS_IGNORE);
        MPI_Iprobe(MPI_ANY_SOURCE, 0, w.comm, &early, MPI_STATUS_IGNORE);
        EXPECT(!early, "the last rank held neither lock");
        release(&w);
        if (w.ranks > 1)
            MPI_Recv(NULL, 0, MPI_INT, w.ranks - 1, 0, w.comm, MPI_STATUS_IGNORE);
    } else if (is_last(&w)) {
        lock_rank_zero(&w, false);
        MPI_Win_unlock(w.rank, w.win);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, w.comm);
        unlock_rank_zero(&w, false);
    }
    window_close(&w);
}

enum epoch { LOCK_ALL, LOCK, START, EPOCHS };

static void load_through_a_query(const struct window *w, enum epoch epoch, bool query_first)
{
    volatile int *theirs;
    MPI_Aint size = 0;
    int unit;
    MPI_Group target = group_of(w, 0);
    if (query_first)
        MPI_Win_shared_query(w->win, 0, &size, &unit, &theirs);
    if (epoch == START)
        MPI_Win_start(target, 0, w->win);
    else
        lock_rank_zero(w, epoch == LOCK_ALL);
    if (!query_first)
        MPI_Win_shared_query(w->win, 0, &size, &unit, &theirs);
    int value = size ? *theirs : 0;
    if (!size)
        MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, w->win);
    if (epoch == START)
        MPI_Win_complete(w->win);
    else
        unlock_rank_zero(w, epoch == LOCK_ALL);
    EXPECT_EQ(value, FINAL);
    MPI_Group_free(&target);
}

CASE(a_queried_pointer_waits_for_its_epoch)
{
    for (enum flavour flavour = ON_ALLOC_MEM; flavour <= ALLOCATED_SHARED; flavour++) {
        for (int variant = 0; variant < 2 * EPOCHS; variant++) {
            struct window w = window_open(flavour, MPI_COMM_WORLD, 1, sizeof(int));
            const enum epoch epoch = variant / 2;
            hold(&w);
            if (w.rank == 0)
                release(&w);
            if (w.rank == 0 && epoch == START && w.ranks > 1) {
                MPI_Group origin = group_of(&w, w.ranks - 1);
                MPI_Win_post(origin, 0, w.win);
                MPI_Win_wait(w.win);
                MPI_Group_free(&origin);
            }
            if (is_last(&w))
                load_through_a_query(&w, epoch, variant % 2);
            window_close(&w);
        }
    }
}

/* cases.py counts the messages that these take. */
CASE(a_thousand_short_epochs)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
    for (int i = 0, one = 1; i < 1000 && is_last(&w); i++) {
        lock_rank_zero(&w, false);
        add_int(&w, &one, 0, 0);
        unlock_rank_zero(&w, false);
    }
    meet(&w);
    EXPECT_EQ(own_int(&w, 0), w.rank == 0 && w.ranks > 1 ? 1000 : 0);
    window_close(&w);
}
