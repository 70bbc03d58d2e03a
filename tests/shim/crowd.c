/* More ranks than cores: waiting must leave the processors to those who have work. */
#include <time.h>

#include "tests/shim/support.h"

CASE(a_crowd_draws_tickets)
{
    enum { TICKETS = 300 };
    for (int i = 0; i < 2; i++) {
        int tickets[TICKETS];
        struct window w = window_open(i ? ALLOCATED : ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
        for (int draw = 0; draw < TICKETS; draw++) {
            MPI_Win_lock(draw % 10 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
            tickets[draw] = take_ticket(&w, 0, 0);
            MPI_Win_unlock(0, w.win);
        }
        expect_each_ticket_once(w.comm, tickets, TICKETS);
        window_close(&w);
    }
}

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* Processor time, unlike elapsed time, does not grow with the machine's load. Threads that spun
 * would between them use at least one whole core. */
CASE(sleeping_ranks_use_almost_no_processor)
{
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, 1, sizeof(int));
    MPI_Win_lock_all(0, w.win);
    EXPECT_EQ(take_ticket(&w, w.next, 0), 0);
    meet(&w);
    sleep_milliseconds(100);
    double before = processor_seconds();
    sleep_milliseconds(500);
    double share = (processor_seconds() - before) / 0.5;
    EXPECT(share < 0.08, "a sleeping rank used %.0f%% of a core", 100 * share);
    sleep_milliseconds(100);
    MPI_Win_unlock_all(w.win);
    window_close(&w);
}
