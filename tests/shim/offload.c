/* Long transfers between shared buffers, of which a waiting node-mate carries part. Rank 1 is the
 * origin. Needs two ranks on one node. */
#include <sched.h>

#include "tests/shim/support.h"

/* Several offloaded parts and a ragged end. */
enum { CELLS = 1300021, MARGIN = 3 };

/* Offload needs a core for each rank, and the arenas at one address, which the thread sanitizer's
 * own layout leaves to chance. */
static bool help_is_certain(void)
{
#ifdef __SANITIZE_THREAD__
    return false;
#else
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores) > 1;
#endif
}

/* Stands in for the C library's. With TEST_DOMAINS=2 the ranks are in different NUMA domains. */
__attribute__((visibility("default"))) int getcpu(unsigned *cpu, unsigned *domain)
{
    static long domains;
    if (!domains)
        domains = test_setting("TEST_DOMAINS", 1);
    *cpu = 0;
    *domain = test_rank % domains;
    return 0;
}

static void put_add_and_get(const struct window *w, int *buffer, int target, int cells)
{
    const MPI_Aint start = at(w, target, MARGIN);
    memset(buffer, 0, CELLS * sizeof *buffer);
    MPI_Put(buffer, CELLS, MPI_INT, target, at(w, target, 0), CELLS, MPI_INT, w->win);
    MPI_Win_flush(target, w->win);
    fill_ints(buffer, cells, 1);
    MPI_Put(buffer, cells, MPI_INT, target, start, cells, MPI_INT, w->win);
    MPI_Win_flush(target, w->win);
    MPI_Accumulate(buffer, cells, MPI_INT, target, start, cells, MPI_INT, MPI_SUM, w->win);
    MPI_Win_flush(target, w->win);
    memset(buffer, -1, CELLS * sizeof *buffer);
    MPI_Get(buffer, CELLS, MPI_INT, target, at(w, target, 0), CELLS, MPI_INT, w->win);
    MPI_Win_flush(target, w->win);
    for (int i = 0; i < CELLS; i++) {
        const int expected = i >= MARGIN && i < MARGIN + cells ? 2 * (i - MARGIN + 1) : 0;
        EXPECT(buffer[i] == expected, "cell %d is %d after %d cells", i, buffer[i], cells);
    }
}

static void transfer_while_the_other_waits(const struct window *w, int *buffer, int target)
{
    for (int cells = CELLS - 2 * MARGIN; cells > 10000 && w->rank == 1; cells /= 3)
        put_add_and_get(w, buffer, target, cells);
    meet(w);
}

/* Rank 0 touches rank 1's pages only by helping. It may lose its core and miss every part, so
 * this goes on until it has run one. */
CASE(a_waiting_mate_carries_part)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, CELLS, sizeof(int));
    int *buffer;
    MPI_Alloc_mem(CELLS * sizeof *buffer, MPI_INFO_NULL, &buffer);
    const long before = status_bytes("RssShmem");
    MPI_Win_lock_all(0, w.win);
    for (int helped = false; !helped;) {
        transfer_while_the_other_waits(&w, buffer, 1);
        helped = !help_is_certain() || status_bytes("RssShmem") - before > 1 << 20;
        MPI_Bcast(&helped, 1, MPI_INT, 0, w.comm);
    }
    transfer_while_the_other_waits(&w, buffer, 0);
    MPI_Win_unlock_all(w.win);
    MPI_Free_mem(buffer);
    window_close(&w);
}

/* For a job in which no rank may help. */
CASE(nobody_helps)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, CELLS, sizeof(int));
    int *buffer;
    MPI_Alloc_mem(CELLS * sizeof *buffer, MPI_INFO_NULL, &buffer);
    const long before = status_bytes("RssShmem");
    MPI_Win_lock_all(0, w.win);
    for (int round = 0; round < 5; round++)
        transfer_while_the_other_waits(&w, buffer, 1);
    EXPECT_TRUE(w.rank == 1 || status_bytes("RssShmem") - before < 1 << 20);
    MPI_Win_unlock_all(w.win);
    MPI_Free_mem(buffer);
    window_close(&w);
}

/* Nobody is idle, so parts are taken back, and the two contend for their domain's slot. */
CASE(busy_mates_carry_their_own)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, CELLS, sizeof(int));
    int *buffer;
    MPI_Alloc_mem(CELLS * sizeof *buffer, MPI_INFO_NULL, &buffer);
    MPI_Win_lock_all(0, w.win);
    for (int cells = CELLS - 2 * MARGIN; cells > 10000; cells /= 2)
        put_add_and_get(&w, buffer, w.next, cells);
    MPI_Win_unlock_all(w.win);
    MPI_Free_mem(buffer);
    window_close(&w);
}
