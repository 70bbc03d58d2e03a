/* The ways to start and end MPI and ARMCI. */
#include "tests/armci/steps.h"

#include <dlfcn.h>

void mpi_init(void)
{
    MPI_Init(NULL, NULL);
    test_begin();
}

void mpi_init_multiple(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    test_begin();
    EXPECT_EQ(provided, MPI_THREAD_MULTIPLE);
}

void mpi_init_single(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SINGLE, &provided);
    test_begin();
}

/* As when libmpi comes first on the link line, so that the thread level is never raised. */
void mpi_init_unwrapped(void)
{
    Dl_info library;
    EXPECT_TRUE(dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_version"), &library));
    __typeof__(MPI_Init) *real = dlsym(dlopen(library.dli_fname, RTLD_NOW), "PMPI_Init");
    real(NULL, NULL);
    test_begin();
}

void level_is_single(void)
{
    int level;
    MPI_Query_thread(&level);
    EXPECT_EQ(level, MPI_THREAD_SINGLE);
}

static void initialized_with(int status)
{
    test_begin();
    EXPECT_EQ(status, 0);
    EXPECT_TRUE(ARMCI_Initialized());
}

void init(void) { initialized_with(ARMCI_Init()); }
void init_threads(void) { initialized_with(ARMCI_Init_thread(MPI_THREAD_MULTIPLE)); }

void init_args(void)
{
    char *words[] = {"steps", NULL}, **argv = words;
    int argc = 1;
    initialized_with(ARMCI_Init_args(&argc, &argv));
}

void msg_init(void)
{
    armci_msg_init(NULL, NULL);
    test_begin();
    EXPECT_EQ(armci_msg_me(), test_rank);
    EXPECT_EQ(armci_msg_nproc(), test_ranks);
}

void finalize(void)
{
    EXPECT_EQ(ARMCI_Finalize(), 0);
    EXPECT_EQ(ARMCI_Initialized(), 0);
}

void mpi_finalize(void) { MPI_Finalize(); }

void msg_finalize(void)
{
    int ended;
    armci_msg_finalize();
    MPI_Finalized(&ended);
    EXPECT_TRUE(ended);
}

void verdict(void) { test_end(); }

void start(void)
{
    mpi_init();
    init();
}

void finish(void)
{
    finalize();
    verdict();
    mpi_finalize();
    no_thread();
}

static void finalize_late(void)
{
    ARMCI_Finalize();
    no_thread();
}

void finalize_at_exit(void) { EXPECT_EQ(atexit(finalize_late), 0); }

/* A little of everything, to show that the library works at this point. It goes by ARMCI's ranks,
 * which need not be MPI_COMM_WORLD's. */
void traffic(void)
{
    int me = armci_msg_me(), ranks = armci_msg_nproc(), next = rank_at(1), total = 1;
    int dense = sizeof(long), sparse = 2 * sizeof(long), count[] = {sizeof(long), 2};
    long sent[] = {me + 1, -me}, scale = 3, received[4];
    void **blocks = blocks_new(sizeof received);
    ARMCI_PutS(sent, &dense, blocks[next], &sparse, count, 1, next);
    ARMCI_Acc(ARMCI_ACC_LNG, &scale, sent, AT(long, blocks, 0, 1), sizeof(long), 0);
    EXPECT_EQ(fetch_and_add(AT(long, blocks, next, 3), 7, next), 0);
    ARMCI_Barrier();
    ARMCI_Get(blocks[next], received, sizeof received, next);
    long sum = next == 0 ? scale * ranks * (ranks + 1) / 2 : 0;
    expect_same(received, (long[]){me + 1, sum, -me, 7}, sizeof received, "the neighbour's block");
    EXPECT_EQ(*MINE(long, blocks), rank_at(-1) + 1);
    armci_msg_igop(&total, 1, "+");
    EXPECT_EQ(total, ranks);
    blocks_free(blocks);
}

/* An allocation, a group with one of its own, mutexes, puts that nobody has fenced and a
 * notification that nobody awaits. */
void leave_things_alive(void)
{
    static long values[8 * KIB];
    ARMCI_Group world, twin;
    void **blocks = blocks_new(sizeof values), **more = pointers_new();
    ARMCI_Group_get_world(&world);
    ARMCIX_Group_dup(&world, &twin);
    EXPECT_EQ(ARMCI_Malloc_group(more, 100, &twin), 0);
    ARMCI_Create_mutexes(1);
    armci_notify(rank_at(1));
    ARMCI_NbPut(values, blocks[rank_at(1)], sizeof values, rank_at(1), NULL);
    ARMCI_PutValueInt(1, more[rank_at(-1)], rank_at(-1));
    free(blocks);
    free(more);
}

void nested_inits(void)
{
    EXPECT_EQ(ARMCI_Initialized(), 0);
    ARMCI_Set_shm_limit(GIB);
    init();
    void **blocks = blocks_new(sizeof(long));
    init_args();
    init();
    for (int depth = 3; depth > 1; depth--) {
        EXPECT_EQ(ARMCI_Finalize(), 0);
        EXPECT_TRUE(ARMCI_Initialized());
        EXPECT_EQ(fetch_and_add(blocks[rank_at(1)], 1, rank_at(1)), 3 - depth);
    }
    blocks_free(blocks);
    finalize();
}

/* One that was left over from an earlier Init would end the wait before the value is there. */
static void notification_is_fresh(int value)
{
    void **blocks = blocks_new(sizeof value);
    if (test_rank == 0)
        sleep_milliseconds(2);
    ARMCI_PutValueInt(value, blocks[rank_at(1)], rank_at(1));
    armci_notify(rank_at(1));
    EXPECT_EQ(armci_notify_wait(rank_at(-1), NULL), 1);
    EXPECT_EQ(*MINE(int, blocks), value);
    blocks_free(blocks);
}

void repeated_inits(void)
{
    enum { WARM_UP = 2, ROUNDS = 12 };
    int descriptors = 0;
    for (int round = 0; round < ROUNDS; round++) {
        init();
        traffic();
        notification_is_fresh(round);
        leave_things_alive();
        finalize();
        if (round == WARM_UP)
            descriptors = count_descriptors();
    }
    /* MPI may still open a connection or two, but a leak would add one in every round. */
    EXPECT_TRUE(count_descriptors() - descriptors < ROUNDS - WARM_UP - 1);
}

/* Starts ARMCI on the ranks of one colour, in reverse order. */
static void run_on_part(int color, bool like_global_arrays)
{
    MPI_Comm part;
    int rank, size;
    MPI_Comm_split(MPI_COMM_WORLD, color, -test_rank, &part);
    if (part == MPI_COMM_NULL)
        return;
    MPI_Comm_rank(part, &rank);
    MPI_Comm_size(part, &size);
    if (like_global_arrays) {
        EXPECT_EQ(ARMCI_Init_mpi_comm(part), 1);
        init();
    } else {
        initialized_with(ARMCI_Init_thread_comm(MPI_THREAD_SINGLE, part));
    }
    EXPECT_EQ(armci_msg_me(), rank);
    EXPECT_EQ(armci_msg_nproc(), size);
    traffic();
    /* One Finalize ends Global Arrays' pair of calls too. */
    finalize();
    MPI_Comm_free(&part);
}

void sub_communicators(void)
{
    run_on_part(test_rank % 2, true);
    run_on_part(test_rank / 2, false);
    run_on_part(test_rank == 0 ? MPI_UNDEFINED : 0, true);
    init();
    EXPECT_EQ(armci_msg_nproc(), test_ranks);
    traffic();
    finalize();
}

/* In these, some ranks never start ARMCI, and wait in MPI_Finalize while the others still work. */

void only_odd_ranks(void) { run_on_part(test_rank % 2 ? 0 : MPI_UNDEFINED, true); }

void only_the_first_host(void) { run_on_part(test_rank < 2 ? 0 : MPI_UNDEFINED, true); }

void two_groups_in_turn(void)
{
    only_the_first_host();
    only_odd_ranks();
}
