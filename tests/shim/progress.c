/* A target takes no part in a passive epoch. Each case hangs if it has to. */
#include "tests/shim/support.h"

enum { OPERATIONS = 1000, TAG = 5 };

static void wait_in_barrier(const struct window *w) { meet(w); }

static void wait_in_broadcast(const struct window *w)
{
    MPI_Bcast(&(int){0}, 1, MPI_INT, w->ranks - 1, w->comm);
}

static void wait_in_sum(const struct window *w)
{
    MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, w->comm);
}

static void wait_in_receive(const struct window *w)
{
    MPI_Status status;
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, w->comm, &status);
    EXPECT_EQ(status.MPI_TAG, TAG);
}

/* Wildcards must never see the engine's own messages. */
static void wait_in_probes(const struct window *w)
{
    for (int found = 0; !found;)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, w->comm, &found, MPI_STATUS_IGNORE);
    wait_in_receive(w);
}

static void wait_in_sync(const struct window *w)
{
    MPI_Win_lock(MPI_LOCK_SHARED, w->rank, 0, w->win);
    while (own_int(w, 0) < OPERATIONS)
        MPI_Win_sync(w->win);
    MPI_Win_unlock(w->rank, w->win);
}

static void wait_in_arithmetic(const struct window *w)
{
    for (uint64_t state = 0; own_int(w, 0) < OPERATIONS;)
        test_random(&state);
}

/* The last rank is the origin, so that under a mixed placement it is on another node. */
static void work_on_a_busy_target(void (*wait)(const struct window *))
{
    for (enum flavour flavour = 0; flavour < FLAVOURS; flavour++) {
        struct window w = window_open(flavour, MPI_COMM_WORLD, 1, sizeof(int));
        const int one = 1;
        if (w.rank == w.ranks - 1) {
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
            for (int i = 0; i < OPERATIONS; i++)
                if (i % 100 == 99)
                    EXPECT_EQ(take_ticket(&w, 0, 0), i);
                else
                    add_int(&w, &one, 0, 0);
            MPI_Win_unlock(0, w.win);
            if (w.rank != 0 && (wait == wait_in_receive || wait == wait_in_probes))
                MPI_Send(NULL, 0, MPI_INT, 0, TAG, w.comm);
        } else if (w.rank == 0) {
            wait(&w);
            EXPECT_EQ(own_int(&w, 0), OPERATIONS);
        }
        if (w.rank != 0 &&
            (wait == wait_in_barrier || wait == wait_in_broadcast || wait == wait_in_sum))
            wait(&w);
        window_close(&w);
    }
}

CASE(the_target_waits_in_a_barrier) { work_on_a_busy_target(wait_in_barrier); }
CASE(the_target_waits_in_a_broadcast) { work_on_a_busy_target(wait_in_broadcast); }
CASE(the_target_waits_in_a_sum) { work_on_a_busy_target(wait_in_sum); }
CASE(the_target_waits_in_a_receive) { work_on_a_busy_target(wait_in_receive); }
CASE(the_target_spins_on_wildcard_probes) { work_on_a_busy_target(wait_in_probes); }
CASE(the_target_spins_on_its_own_memory) { work_on_a_busy_target(wait_in_sync); }
CASE(the_target_computes) { work_on_a_busy_target(wait_in_arithmetic); }

/* A rank that calls this often answers requests itself, until it stops without a word. */
CASE(the_target_stops_after_a_burst_of_calls)
{
    struct window window = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int)), *w = &window;
    const int last = w->ranks - 1, one = 1;
    MPI_Win_lock_all(0, w->win);
    for (int i = 0; i < OPERATIONS / 2 && w->rank == 0; i++)
        EXPECT_EQ(read_int(w, last, 0), 0);
    if (w->rank == 0) {
        add_int(w, &one, last, 0);
        MPI_Win_flush(last, w->win);
    }
    while (w->rank == last && own_int(w, 0) == 0)
        sleep_milliseconds(1);
    if (w->rank == last && last > 0) {
        add_int(w, &one, 0, 0);
        MPI_Win_flush(0, w->win);
    }
    while (w->rank == 0 && own_int(w, 0) == 0)
        sleep_milliseconds(1);
    MPI_Win_unlock_all(w->win);
    window_close(w);
}

/* Every rank is at once a busy origin and a target, so none may wait for the other to be idle. */
static void trade_patches(enum flavour flavour, int widest)
{
    int stride = widest + 1;
    struct window w = window_open(flavour, MPI_COMM_WORLD, (size_t)widest * stride, sizeof(double));
    double *ones = test_alloc(w.bytes), *fetched = test_alloc(w.bytes);
    for (int i = 0; i < widest * widest; i++)
        ones[i] = 1;
    MPI_Win_lock_all(0, w.win);
    for (int side = widest, round = 1; side > 0; side /= 4, round++) {
        MPI_Datatype patch = vector_of(side, side, stride, MPI_DOUBLE);
        MPI_Accumulate(ones, side * side, MPI_DOUBLE, w.next, 0, 1, patch, MPI_SUM, w.win);
        MPI_Win_flush(w.next, w.win);
        MPI_Get(fetched, side * side, MPI_DOUBLE, w.next, 0, 1, patch, w.win);
        MPI_Win_flush(w.next, w.win);
        for (int i = 0; i < side * side; i++)
            EXPECT(fetched[i] == round, "cell %d of side %d is %g", i, side, fetched[i]);
        MPI_Type_free(&patch);
    }
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    free(ones);
    free(fetched);
}

CASE(ranks_trade_patches_at_once)
{
    int widest = (int)test_setting("TEST_WIDEST_PATCH", 1024);
    trade_patches(ON_HEAP, widest);
    trade_patches(ALLOCATED, widest);
}

/* A strided message this long moves only while its sender is inside MPI, and its receiver gets to
 * the window only when it has arrived. */
static void send_while_waiting(const struct window *w, void (*synchronise)(const struct window *))
{
    enum { INTS = 1 << 19 };
    int *values = test_alloc(2 * sizeof *values * INTS);
    MPI_Datatype alternate = vector_of(INTS, 1, 2, MPI_INT);
    MPI_Request request = MPI_REQUEST_NULL;
    if (w->rank == 1) {
        values[2 * INTS - 2] = 7;
        MPI_Isend(values, 1, alternate, 0, TAG, w->comm, &request);
    } else if (w->rank == 0) {
        MPI_Recv(values, INTS, MPI_INT, 1, TAG, w->comm, MPI_STATUS_IGNORE);
        EXPECT_EQ(values[INTS - 1], 7);
    }
    synchronise(w);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&alternate);
    free(values);
}

static void by_fence(const struct window *w) { MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win); }

static void by_lock(const struct window *w)
{
    if (w->rank != 0)
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
    take_ticket(w, 0, 0);
    MPI_Win_unlock(0, w->win);
}

static void by_polling(const struct window *w)
{
    MPI_Win_lock_all(0, w->win);
    if (w->rank == 0)
        take_ticket(w, 0, 1);
    while (read_int(w, 0, 1) == 0)
        continue;
    MPI_Win_unlock_all(w->win);
}

CASE(messages_advance_while_their_sender_waits_on_a_window)
{
    if (test_ranks == 1)
        return;
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 2, sizeof(int));
    send_while_waiting(&w, by_fence);
    if (w.rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
    meet(&w);
    send_while_waiting(&w, by_lock);
    send_while_waiting(&w, by_polling);
    window_close(&w);
}
