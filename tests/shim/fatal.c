/* Under the default handler, misuse ends the job. */
#include "tests/shim/support.h"

CASE(a_put_past_the_end)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
    MPI_Win_fence(0, w.win);
    put_int(&w, &w.rank, w.next, 1);
    MPI_Win_fence(0, w.win);
    window_close(&w);
}
