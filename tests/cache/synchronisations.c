/* Each call that docs/cache.md counts as a synchronisation must act as one for the cache. Two ranks
 * meet by that call alone before and after rank 1 changes a cell that rank 0 reads. */
#include "mpi_shim/api/entry.h"
#include "tests/harness/harness.h"

#include <mpi.h>

/* Where the library has no large-count forms, this finds the shim's, as mpi4py's wheels do. */
#define FIND(name, ...) __attribute__((weak)) int MPI_##name##_c(FS_PARAMETERS(name##_c));
FS_WATCHED_IN_BOTH_FORMS(FIND)
FIND(Bcast, )
FIND(Recv, )

#define WORLD MPI_COMM_WORLD
#define OUT out, 1, MPI_INT
#define IN in, 1, MPI_INT
#define SUM out, in, 1, MPI_INT, MPI_SUM

static MPI_Win win;
static MPI_Comm pair; /* each rank is the other's neighbour */
static int *cells, other, out[2], in[2];
static MPI_Request request;
static MPI_Message message;
static const int ones[] = {1, 1}, offsets[] = {0, 1}, byte_offsets[] = {0, sizeof(int)};
static const MPI_Aint wide_offsets[] = {0};
static MPI_Datatype types[2];

/* Non-blocking calls are no synchronisations, so they serve as the other half of a message. */
static void meet_unseen(void)
{
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void post_receive(void)
{
    MPI_Request receive;
    MPI_Irecv(IN, other, 0, WORLD, &receive);
    meet_unseen();
    request = receive;
}

static void send_unseen(void)
{
    MPI_Request send;
    MPI_Isend(OUT, other, 0, WORLD, &send);
    MPI_Request_free(&send);
}

static void expect_cell(const char *call, int value)
{
    int got[2];
    /* The second get is served from the cache, and leaves a check to be sent. */
    for (int i = 0; i < 2 && test_rank == 0; i++) {
        MPI_Get(got, 2, MPI_INT, 1, 0, 2, MPI_INT, win);
        MPI_Win_flush(1, win);
        EXPECT(got[0] == value, "after %s, the cell is %d and not %d", call, got[0], value);
    }
}

static void change_cell(void)
{
    cells[0]++;
    MPI_Win_sync(win);
}

#define MEET_BY(calls)                            \
    for (int step = 0; step < 2; step++) {        \
        if (step == 0)                            \
            expect_cell("the last call", *cells); \
        else                                      \
            change_cell();                        \
        calls;                                    \
        MPI_Wait(&request, MPI_STATUS_IGNORE);    \
    }                                             \
    expect_cell(#calls, *cells)
#define BY_SEND(name) MEET_BY(post_receive(); name(OUT, other, 0, WORLD))
#define BY_RECEIVE(calls) MEET_BY(send_unseen(); calls; meet_unseen())
#define FROM_EACH_ROOT(call) MEET_BY(for (int root = 0; root < 2; root++) call)

/* Those that have a large-count form with the same kinds of arguments. */
#define MESSAGES(c)                                                                  \
    BY_SEND(MPI_Send##c);                                                            \
    BY_SEND(MPI_Bsend##c);                                                           \
    BY_SEND(MPI_Rsend##c);                                                           \
    BY_SEND(MPI_Ssend##c);                                                           \
    BY_RECEIVE(MPI_Recv##c(IN, other, 0, WORLD, MPI_STATUS_IGNORE));                 \
    BY_RECEIVE(match_unseen(); MPI_Mrecv##c(IN, &message, MPI_STATUS_IGNORE));       \
    MEET_BY(MPI_Sendrecv##c(OUT, other, 0, IN, other, 0, WORLD, MPI_STATUS_IGNORE)); \
    MEET_BY(MPI_Sendrecv_replace##c(IN, other, 0, other, 0, WORLD, MPI_STATUS_IGNORE))
#define COLLECTIVES(c)                                    \
    FROM_EACH_ROOT(MPI_Bcast##c(IN, root, WORLD));        \
    FROM_EACH_ROOT(MPI_Reduce##c(SUM, root, WORLD));      \
    FROM_EACH_ROOT(MPI_Gather##c(OUT, IN, root, WORLD));  \
    FROM_EACH_ROOT(MPI_Scatter##c(OUT, IN, root, WORLD)); \
    MEET_BY(MPI_Scan##c(SUM, WORLD); meet_unseen());      \
    MEET_BY(MPI_Exscan##c(SUM, WORLD); meet_unseen());    \
    MEET_BY(MPI_Allreduce##c(SUM, WORLD));                \
    MEET_BY(MPI_Reduce_scatter_block##c(SUM, WORLD));     \
    MEET_BY(MPI_Allgather##c(OUT, IN, WORLD));            \
    MEET_BY(MPI_Alltoall##c(OUT, IN, WORLD));             \
    MEET_BY(MPI_Neighbor_allgather##c(OUT, IN, pair));    \
    MEET_BY(MPI_Neighbor_alltoall##c(OUT, IN, pair))

static void match_unseen(void)
{
    for (int found = 0; !found;)
        MPI_Improbe(other, 0, WORLD, &found, &message, MPI_STATUS_IGNORE);
}

static void messages(void)
{
    static char room[1024];
    MPI_Buffer_attach(room, sizeof room);
    MESSAGES();
    MESSAGES(_c);
    BY_RECEIVE(MPI_Mprobe(other, 0, WORLD, &message, MPI_STATUS_IGNORE);
               MPI_Imrecv(IN, &message, &request); MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Buffer_detach(&(void *){NULL}, &(int){0});
}

static void collectives(void)
{
    COLLECTIVES();
    COLLECTIVES(_c);
    MEET_BY(MPI_Alltoallw(out, ones, byte_offsets, types, in, ones, byte_offsets, types, WORLD));
    MEET_BY(MPI_Neighbor_allgatherv(OUT, in, ones, offsets, MPI_INT, pair));
    MEET_BY(MPI_Neighbor_alltoallv(out, ones, offsets, MPI_INT, in, ones, offsets, MPI_INT, pair));
    MEET_BY(MPI_Neighbor_alltoallw(out, ones, wide_offsets, types, in, ones, wide_offsets, types,
                                   pair));
}

/* A check that was still unsent at the end of the epoch would meet the changed cell. */
static void change_cell_between_epochs(void)
{
    meet_unseen();
    cells[0]++;
    meet_unseen();
    MPI_Barrier(WORLD);
}

static void ends_of_trusted_epochs(void)
{
    expect_cell("MPI_Win_lock_all", *cells);
    MPI_Win_unlock_all(win);
    change_cell_between_epochs();
    MPI_Win_lock(MPI_LOCK_SHARED, 1, MPI_MODE_NOCHECK, win);
    expect_cell("MPI_Win_lock", *cells);
    MPI_Win_unlock(1, win);
    change_cell_between_epochs();
    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {TEST_CASE(messages), TEST_CASE(collectives),
                                             TEST_CASE(ends_of_trusted_epochs)};
    MPI_Init(&argc, &argv);
    test_begin();
    other = 1 - test_rank;
    request = MPI_REQUEST_NULL;
    types[0] = types[1] = MPI_INT;
    MPI_Dist_graph_create_adjacent(WORLD, 1, &other, ones, 1, &other, ones, MPI_INFO_NULL, 0,
                                   &pair);
    MPI_Win_allocate(2 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
    cells[0] = cells[1] = 0;
    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
    MPI_Barrier(WORLD);
    test_run(cases, COUNT_OF(cases), argc, argv);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Comm_free(&pair);
    test_end();
    return MPI_Finalize();
}
