/* ARMCI's list of allocations: in a forked child, and with a million entries. With costs that grew
 * with the count, a million would take hours. */
#include "tests/memory/support.h"

#include <armci.h>
#include <stdlib.h>

enum { MILLION = 1000000 };

/* Allocations on this group wait for no other rank. */
static ARMCI_Group alone;
static struct block inherited;

static void allocate_and_free(void)
{
    void *block;
    EXPECT_EQ(ARMCI_Malloc_group(&block, 64, &alone), 0);
    ARMCI_Free_group(block, &alone);
}

static void read_own_block(void) { EXPECT_EQ(api_read(inherited, test_rank), 1); }

CASE(a_fork_while_another_thread_allocates)
{
    ARMCI_Group_create(1, &test_rank, &alone);
    inherited = api_allocate(1);
    *inherited.mine = 1;
    fork_beside(allocate_and_free, read_own_block);
    api_free(inherited);
    ARMCI_Group_free(&alone);
}

CASE(a_million_allocations)
{
    void **blocks = test_alloc(MILLION * sizeof *blocks);
    int *order = shuffled(MILLION);
    EXPECT_EQ(test_ranks, 1);
    for (int i = 0; i < MILLION; i++) {
        EXPECT_EQ(ARMCI_Malloc(&blocks[i], sizeof(int)), 0);
        *(int *)blocks[i] = i;
    }
    for (int i = 0; i < MILLION; i++) {
        EXPECT_EQ(ARMCI_GetValueInt(blocks[order[i]], 0), order[i]);
        ARMCI_Free(blocks[order[i]]);
    }
    free(blocks);
    free(order);
}
