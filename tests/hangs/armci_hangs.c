/* ARMCI programs that deadlock, or only wait for a slow rank. cases.py checks what is said. */
#include <armci.h>
#include <mpi.h>

#include "tests/hangs/scene.h"

static void ring(void)
{
    ARMCI_Create_mutexes(2);
    ARMCI_Lock(1, test_rank);
    ARMCI_Barrier();
    ARMCI_Lock(1, next_rank());
}

static void barrier_under_a_mutex(void)
{
    ARMCI_Create_mutexes(1);
    if (test_rank == 0)
        ARMCI_Lock(0, 1);
    ARMCI_Barrier();
    if (test_rank == 1)
        ARMCI_Lock(0, 1);
    ARMCI_Barrier();
}

/* Of a group of all but rank 0, the last member goes to a barrier instead of allocating. That is
 * on a twin of the group, or MPI might match the two calls. */
static void allocation_against_barrier(void)
{
    ARMCI_Group group, twin;
    int *members = test_alloc(test_ranks * sizeof *members);
    for (int rank = 1; rank < test_ranks; rank++)
        members[rank - 1] = rank;
    ARMCI_Group_create(test_ranks - 1, members, &group);
    ARMCI_Group_create(test_ranks - 1, members, &twin);
    if (test_rank == 0)
        work();
    else if (is_last_rank())
        armci_msg_group_barrier(&twin);
    else
        ARMCI_Malloc_group(test_alloc(test_ranks * sizeof(void *)), 8, &group);
}

static void slow_holder(void)
{
    ARMCI_Create_mutexes(1);
    if (is_last_rank())
        ARMCI_Lock(0, test_rank);
    ARMCI_Barrier();
    if (is_last_rank())
        work();
    else
        ARMCI_Lock(0, test_ranks - 1);
    ARMCI_Unlock(0, test_ranks - 1);
    ARMCI_Destroy_mutexes();
}

/* It waits only where the target has no thread. */
static void get_from_a_slow_rank(void)
{
    void **blocks = test_alloc(test_ranks * sizeof *blocks);
    ARMCI_Malloc(blocks, sizeof(int));
    if (test_rank == 1)
        work();
    for (;;)
        ARMCI_GetValueInt(blocks[1], 1);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        TEST_CASE(ring),
        TEST_CASE(barrier_under_a_mutex),
        TEST_CASE(allocation_against_barrier),
        TEST_CASE(slow_holder),
        TEST_CASE(get_from_a_slow_rank),
    };
    MPI_Init(&argc, &argv);
    ARMCI_Init();
    play(cases, COUNT_OF(cases), argc, argv);
    ARMCI_Finalize();
    return MPI_Finalize();
}
