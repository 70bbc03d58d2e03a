/* Private memory on one node, which a waiting owner serves and the kernel reaches otherwise. The
 * owner is rank 0. Needs two ranks or more. */
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/shim/support.h"

/* Enough rows for several offers. */
enum { ROWS = 20000 };

static long kernel_writes;

__attribute__((visibility("default"))) ssize_t
process_vm_writev(pid_t pid, const struct iovec *local, unsigned long local_count,
                  const struct iovec *remote, unsigned long remote_count, unsigned long flags)
{
    kernel_writes++;
    return syscall(SYS_process_vm_writev, pid, local, local_count, remote, remote_count, flags);
}

/* Adds 1 to every other cell, and expects each to have held at least `least`. */
static void add_to_rows(const struct window *w, int least, bool alone)
{
    static int ones[ROWS], old[ROWS];
    for (int i = 0; i < ROWS; i++)
        ones[i] = 1;
    MPI_Datatype alternate = vector_of(ROWS, 1, 2, MPI_INT);
    MPI_Get_accumulate(ones, ROWS, MPI_INT, old, ROWS, MPI_INT, 0, at(w, 0, 0), 1, alternate,
                       MPI_SUM, w->win);
    MPI_Win_flush(0, w->win);
    MPI_Type_free(&alternate);
    for (int i = 0; i < ROWS; i++)
        EXPECT(alone ? old[i] == least : old[i] >= least, "row %d held %d after %d sums", i, old[i],
               least);
}

static void expect_rows(const struct window *w, int sum)
{
    for (int i = 0; i < 2 * ROWS - 1 && w->rank == 0; i++)
        EXPECT(own_int(w, i) == (i % 2 ? 0 : sum), "cell %d is %d after %d sums", i, own_int(w, i),
               sum);
}

/* An owner that loses its core misses an offer, so this goes on until it has taken one whole. */
CASE(a_waiting_owner_spares_the_kernel)
{
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, 2 * ROWS, sizeof(int));
    int sums = 0;
    MPI_Win_lock_all(0, w.win);
    for (long before = -1; w.rank == 1 && before != kernel_writes; sums++) {
        before = kernel_writes;
        add_to_rows(&w, sums, true);
    }
    MPI_Win_unlock_all(w.win);
    meet(&w);
    MPI_Bcast(&sums, 1, MPI_INT, 1, w.comm);
    expect_rows(&w, sums);
    window_close(&w);
}

/* These go through the kernel and the mailbox by turns, until one has proved the faster. */
CASE(long_rows_arrive_either_way)
{
    static int sent[ROWS], back[ROWS];
    struct window w = window_open(ON_HEAP, MPI_COMM_WORLD, ROWS, sizeof(int));
    const long before = kernel_writes;
    MPI_Win_lock_all(0, w.win);
    for (int round = 0; round < 40 && w.rank == 1; round++) {
        for (int i = 0; i < ROWS; i++)
            sent[i] = round * ROWS + i;
        MPI_Put(sent, ROWS, MPI_INT, 0, at(&w, 0, 0), ROWS, MPI_INT, w.win);
        MPI_Win_flush(0, w.win);
        MPI_Get(back, ROWS, MPI_INT, 0, at(&w, 0, 0), ROWS, MPI_INT, w.win);
        MPI_Win_flush(0, w.win);
        for (int i = 0; i < ROWS; i++)
            EXPECT(back[i] == sent[i], "cell %d is %d in round %d", i, back[i], round);
    }
    MPI_Win_unlock_all(w.win);
    meet(&w);
    EXPECT(w.rank != 1 || kernel_writes > before, "the kernel was never tried");
    window_close(&w);
}

/* Offers are withdrawn part-way through transfers, and race with origins that use the kernel. */
CASE(an_owner_that_comes_and_goes_loses_and_repeats_nothing)
{
    enum { SUMS = 15, FINISHED = 2 * ROWS - 1 };
    const enum flavour flavours[] = {ON_HEAP, DYNAMIC};
    for (int i = 0; i < COUNT_OF(flavours); i++) {
        struct window w = window_open(flavours[i], MPI_COMM_WORLD, 2 * ROWS, sizeof(int));
        uint64_t state = test_seed();
        MPI_Win_lock_all(0, w.win);
        if (w.rank == 0) {
            while (own_int(&w, FINISHED) < w.ranks - 1) {
                for (int calls = test_between(&state, 0, 2000); calls > 0; calls--)
                    MPI_Win_sync(w.win);
                usleep(test_between(&state, 0, 9) ? 100 : 8000);
            }
        } else {
            for (int sum = 0; sum < SUMS; sum++)
                add_to_rows(&w, sum, w.ranks == 2);
            take_ticket(&w, 0, FINISHED);
        }
        MPI_Win_unlock_all(w.win);
        meet(&w);
        expect_rows(&w, SUMS * (w.ranks - 1));
        window_close(&w);
    }
}
