/* MPI-IO beside the shim's windows and requests. */
#include "tests/shim/support.h"
#include "tests/transparency/file_work.h"

CASE(files_are_written_beside_an_unused_window)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
    file_work();
    window_close(&w);
}

enum { REQUESTS = 3 };

static void wait_each(MPI_Request *requests, MPI_Status *statuses)
{
    for (int i = 0; i < REQUESTS; i++)
        MPI_Wait(&requests[i], &statuses[i]);
}

static void wait_all(MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Waitall(REQUESTS, requests, statuses);
}

static void wait_any(MPI_Request *requests, MPI_Status *statuses)
{
    for (int index = 0; index != MPI_UNDEFINED;)
        MPI_Waitany(REQUESTS, requests, &index, statuses);
}

static void wait_some(MPI_Request *requests, MPI_Status *statuses)
{
    for (int count = 0, indices[REQUESTS]; count != MPI_UNDEFINED;)
        MPI_Waitsome(REQUESTS, requests, &count, indices, statuses);
}

CASE(file_requests_are_awaited_with_a_get)
{
    static void (*const ways[])(MPI_Request *, MPI_Status *) = {wait_each, wait_all, wait_any,
                                                                wait_some};
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
    MPI_File file = file_open(MPI_COMM_SELF);
    *(int *)w.base = w.rank + 1;
    meet(&w);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, w.win);
    for (int round = 0; round < 10 * COUNT_OF(ways); round++) {
        int written[] = {round, -round}, read[2], fetched = 0;
        MPI_Request requests[REQUESTS];
        MPI_Status statuses[REQUESTS];
        for (int i = 0; i < 2; i++)
            MPI_File_iwrite_at(file, i * (MPI_Offset)sizeof(int), &written[i], 1, MPI_INT,
                               &requests[i]);
        MPI_Rget(&fetched, 1, MPI_INT, w.next, 0, 1, MPI_INT, w.win, &requests[2]);
        ways[round % COUNT_OF(ways)](requests, statuses);
        EXPECT_EQ(fetched, w.next + 1);
        MPI_File_read_at(file, 0, read, 2, MPI_INT, MPI_STATUS_IGNORE);
        EXPECT_TRUE(memcmp(read, written, sizeof read) == 0);
    }
    MPI_Win_unlock_all(w.win);
    MPI_File_close(&file);
    window_close(&w);
}
