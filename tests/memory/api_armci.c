/* Blocks from ARMCI_Malloc. */
#include "tests/memory/api.h"

#include <armci.h>
#include <armcix.h>
#include <stdlib.h>

void api_start(void) { ARMCI_Init_thread(MPI_THREAD_MULTIPLE); }
void api_finish(void) { ARMCI_Finalize(); }

struct block api_allocate(size_t bytes)
{
    const int next = (test_rank + 1) % test_ranks;
    void **parts = test_alloc(test_ranks * sizeof *parts);
    EXPECT_EQ(ARMCI_Malloc(parts, (armci_size_t)bytes), 0);
    return (struct block){.mine = parts[test_rank],
                          .next = ARMCI_Same_node(next) ? parts[next] : NULL,
                          .parts = parts};
}

void api_free(struct block block)
{
    ARMCI_Free(block.mine);
    free(block.parts);
}

char api_read(struct block block, int rank)
{
    char value;
    ARMCI_Get(block.parts[rank], &value, 1, rank);
    return value;
}

void api_write(struct block block, int rank, const char *from, int bytes)
{
    ARMCI_Put((void *)from, block.parts[rank], bytes, rank);
    ARMCI_Fence(rank);
}

/* The second and the third are how Global Arrays synchronises. */
void api_synchronize(struct block block)
{
    (void)block;
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    const long way = test_setting("TEST_SYNC", 0);
    if (way == 0) {
        ARMCI_Barrier();
        return;
    }
    if (way == 1)
        ARMCI_AllFence();
    else
        ARMCI_GroupFence(&world);
    MPI_Barrier(MPI_COMM_WORLD);
}
