/* The request forms, with every call that completes a request. */
#include "tests/shim/support.h"

enum { REQUESTS = 7, INTS = 3000 };

static void by_wait(MPI_Request *requests, MPI_Status *statuses)
{
    for (int i = REQUESTS - 1; i >= 0; i--)
        MPI_Wait(&requests[i], &statuses[i]);
}

static void by_test(MPI_Request *requests, MPI_Status *statuses)
{
    for (int i = 0, done; i < REQUESTS; i += done)
        MPI_Test(&requests[i], &done, &statuses[i]);
}

static void by_get_status(MPI_Request *requests, MPI_Status *statuses)
{
    for (int i = 0, done; i < REQUESTS; i += done != 0)
        MPI_Request_get_status(requests[i], &done, &statuses[i]);
    for (int i = 0, done; i < REQUESTS; i++) {
        MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
        EXPECT_TRUE(done);
    }
}

static void by_waitall(MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Waitall(REQUESTS, requests, statuses);
}

static void by_testall(MPI_Request *requests, MPI_Status *statuses)
{
    for (int done = 0; !done;)
        MPI_Testall(REQUESTS, requests, &done, statuses);
}

static void by_waitany(MPI_Request *requests, MPI_Status *statuses)
{
    for (int index = 0, calls = 0; index != MPI_UNDEFINED; calls++) {
        EXPECT_TRUE(calls <= REQUESTS);
        MPI_Waitany(REQUESTS, requests, &index, statuses);
        EXPECT_TRUE(index == MPI_UNDEFINED ? calls == REQUESTS
                                           : requests[index] == MPI_REQUEST_NULL);
    }
}

static void by_testany(MPI_Request *requests, MPI_Status *statuses)
{
    int index, done, completed = 0;
    do {
        MPI_Testany(REQUESTS, requests, &index, &done, statuses);
        completed += done && index != MPI_UNDEFINED;
    } while (!done || index != MPI_UNDEFINED);
    EXPECT_EQ(completed, REQUESTS);
}

static void by_some(__typeof__(MPI_Waitsome) *call, MPI_Request *requests, MPI_Status *statuses)
{
    int indices[REQUESTS], count = 0, completed = 0;
    while (count != MPI_UNDEFINED) {
        for (int i = 0; i < count; i++, completed++)
            EXPECT_TRUE(requests[indices[i]] == MPI_REQUEST_NULL);
        call(REQUESTS, requests, &count, indices, statuses);
    }
    EXPECT_EQ(completed, REQUESTS);
}

static void by_waitsome(MPI_Request *requests, MPI_Status *statuses)
{
    by_some(MPI_Waitsome, requests, statuses);
}

static void by_testsome(MPI_Request *requests, MPI_Status *statuses)
{
    by_some(MPI_Testsome, requests, statuses);
}

/* Our requests share an array with the library's own, and nothing else drives them. */
static void complete_by(struct window *w, void (*way)(MPI_Request *, MPI_Status *), int count)
{
    static int sent[INTS], fetched[2][INTS];
    int *cells = w->base, message = -1, next = w->next;
    MPI_Request requests[REQUESTS];
    MPI_Status statuses[REQUESTS];
    memset(cells, 0, w->bytes);
    fill_ints(cells + 2 * INTS, 2 * INTS, w->rank);
    fill_ints(sent, count, w->rank + 1);
    memset(fetched, -1, sizeof fetched);
    meet(w);

    MPI_Win_lock_all(0, w->win);
    MPI_Irecv(&message, 1, MPI_INT, w->previous, 0, w->comm, &requests[0]);
    MPI_Rput(sent, count, MPI_INT, next, at(w, next, 0), count, MPI_INT, w->win, &requests[1]);
    MPI_Raccumulate(sent, count, MPI_INT, next, at(w, next, INTS), count, MPI_INT, MPI_SUM, w->win,
                    &requests[2]);
    MPI_Rget(fetched[0], count, MPI_INT, next, at(w, next, 2 * INTS), count, MPI_INT, w->win,
             &requests[3]);
    MPI_Rget_accumulate(sent, count, MPI_INT, fetched[1], count, MPI_INT, next,
                        at(w, next, 3 * INTS), count, MPI_INT, MPI_REPLACE, w->win, &requests[4]);
    MPI_Rput(sent, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, w->win, &requests[5]);
    MPI_Isend(&w->rank, 1, MPI_INT, next, 0, w->comm, &requests[6]);
    way(requests, statuses);
    for (int i = 0; i < REQUESTS; i++)
        EXPECT_TRUE(requests[i] == MPI_REQUEST_NULL);
    memset(sent, -1, sizeof sent);
    EXPECT_EQ(message, w->previous);
    expect_ints(fetched[0], count, next);
    expect_ints(fetched[1], count, next + INTS);
    MPI_Win_unlock_all(w->win);

    meet(w);
    expect_ints(cells, count, w->previous + 1);
    expect_ints(cells + INTS, count, w->previous + 1);
    expect_ints(cells + 3 * INTS, count, w->previous + 1);
}

WINDOW_CASE(every_way_to_complete_a_request, 4 * INTS, int)
{
    static void (*const ways[])(MPI_Request *, MPI_Status *) = {
        by_wait,    by_test,    by_get_status, by_waitall,  by_testall,
        by_waitany, by_testany, by_waitsome,   by_testsome,
    };
    for (int i = 0; i < COUNT_OF(ways); i++)
        complete_by(w, ways[i], (i + w->flavour) % 2 ? INTS : 1);
}

WINDOW_CASE(a_strided_get_has_arrived_after_its_wait, 64, double)
{
    double *cells = w->base, fetched[64] = {0};
    for (int i = 0; i < 64; i++)
        cells[i] = 100 * w->rank + i + 1;
    MPI_Datatype blocks = vector_of(16, 2, 4, MPI_DOUBLE);
    MPI_Request request;
    meet(w);
    MPI_Win_lock_all(0, w->win);
    MPI_Rget(fetched, 1, blocks, w->next, at(w, w->next, 0), 1, blocks, w->win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < 64; i++)
        EXPECT_EQ(fetched[i], i % 4 < 2 ? 100 * w->next + i + 1 : 0);
    MPI_Win_unlock_all(w->win);
    MPI_Type_free(&blocks);
}

WINDOW_CASE(a_gap_at_the_origin_closes_at_the_target, 5, int)
{
    int source[] = {1, 2, -1, 3, 4};
    MPI_Datatype blocks = vector_of(2, 2, 3, MPI_INT);
    MPI_Request request;
    MPI_Win_lock_all(0, w->win);
    MPI_Rput(source, 1, blocks, w->next, at(w, w->next, 0), 4, MPI_INT, w->win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    memset(source, 0, sizeof source);
    MPI_Win_unlock_all(w->win);
    meet(w);
    expect_ints(w->base, 4, 1);
    EXPECT_EQ(own_int(w, 4), 0);
    MPI_Type_free(&blocks);
}

WINDOW_CASE(null_targets_and_empty_transfers_give_real_requests, 1, int)
{
    int value = 3, kept = 5;
    MPI_Win_lock_all(0, w->win);
    for (int count = 0; count < 2; count++) {
        int rank = count ? MPI_PROC_NULL : w->next;
        MPI_Aint start = at(w, w->next, 0);
        MPI_Request requests[4];
        MPI_Rput(&value, count, MPI_INT, rank, start, count, MPI_INT, w->win, &requests[0]);
        MPI_Rget(&kept, count, MPI_INT, rank, start, count, MPI_INT, w->win, &requests[1]);
        MPI_Raccumulate(&value, count, MPI_INT, rank, start, count, MPI_INT, MPI_SUM, w->win,
                        &requests[2]);
        MPI_Rget_accumulate(&value, count, MPI_INT, &kept, count, MPI_INT, rank, start, count,
                            MPI_INT, MPI_SUM, w->win, &requests[3]);
        for (int i = 0; i < 4; i++) {
            EXPECT_TRUE(requests[i] != MPI_REQUEST_NULL);
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        }
    }
    EXPECT_EQ(read_int(w, w->next, 0), 0);
    MPI_Win_unlock_all(w->win);
    EXPECT_EQ(kept, 5);
}

/* They are waited on after the unlock, inside a later epoch, and after the window has gone. */
CASE(thousands_of_requests_outlive_their_epoch)
{
    static MPI_Request requests[INTS];
    static int tickets[INTS];
    const int one = 1;
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w.next, 0, w.win);
    for (int i = 0; i < INTS; i++)
        MPI_Rget_accumulate(&one, 1, MPI_INT, &tickets[i], 1, MPI_INT, w.next, 0, 1, MPI_INT,
                            MPI_SUM, w.win, &requests[i]);
    MPI_Win_unlock(w.next, w.win);
    expect_ints(tickets, INTS, 0);
    for (int i = 0; i < INTS; i++) {
        if (i == INTS / 3)
            MPI_Win_lock_all(0, w.win);
        if (i == 2 * INTS / 3) {
            MPI_Win_unlock_all(w.win);
            window_close(&w);
        }
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
}
