/* Allocation, and the nodes whose ranks can dereference each other's blocks. */
#include "tests/armci/steps.h"

/* Allocates size_of(rank) bytes on each rank, and has a neighbour write every one of them. */
static void **allocate_and_fill(long (*size_of)(int rank, int variant), int variant)
{
    void **blocks = pointers_new();
    memset(blocks, 0xff, (size_t)test_ranks * sizeof *blocks);
    EXPECT_EQ(ARMCI_Malloc(blocks, size_of(test_rank, variant)), 0);
    for (int rank = 0; rank < test_ranks; rank++) {
        EXPECT_EQ(blocks[rank] == NULL, size_of(rank, variant) == 0);
        EXPECT_EQ((uintptr_t)blocks[rank] % _Alignof(double), 0);
    }
    int target = rank_at(1), bytes = (int)size_of(target, variant);
    char *data = test_alloc((size_t)bytes);
    fill_bytes(data, (size_t)bytes, (uint64_t)(100L * variant + target));
    ARMCI_Put(data, blocks[target], bytes, target);
    free(data);
    return blocks;
}

/* All variants are alive together, and are freed in another order than they were made. */
static void allocate_variants(long (*size_of)(int rank, int variant))
{
    enum { VARIANTS = 8 };
    void **blocks[VARIANTS];
    for (int variant = 0; variant < VARIANTS; variant++)
        blocks[variant] = allocate_and_fill(size_of, variant);
    ARMCI_Barrier();
    for (int i = 0; i < VARIANTS; i++) {
        int variant = (3 * i + 2) % VARIANTS;
        long bytes = size_of(test_rank, variant);
        if (bytes)
            expect_filled(MINE(char, blocks[variant]), (size_t)bytes,
                          (uint64_t)(100L * variant + test_rank));
        blocks_free(blocks[variant]);
    }
}

static long page_or_nothing(int rank, int variant) { return variant >> rank % 2 & 1 ? 4096 : 0; }
static long odd_size(int rank, int variant) { return 1 + 7L * rank + 1237L * variant * variant; }

void empty_blocks(void) { allocate_variants(page_or_nothing); }
void uneven_blocks(void) { allocate_variants(odd_size); }

void memory_devices(void)
{
    static const char *const devices[] = {"dram", "no such device", NULL};
    void **blocks = pointers_new();
    for (int i = 0; i < COUNT_OF(devices); i++) {
        EXPECT_EQ(ARMCI_Malloc_memdev(blocks, sizeof(int), devices[i]), 0);
        ARMCI_PutValueInt(test_rank + i, blocks[rank_at(1)], rank_at(1));
        ARMCI_Barrier();
        EXPECT_EQ(*MINE(int, blocks), rank_at(-1) + i);
        EXPECT_EQ(ARMCI_Free_memdev(MINE(int, blocks)), 0);
    }
    free(blocks);
}

/* Some programs ignore the table, and tell their peers where to write. */
void own_pointer_as_remote_address(void)
{
    void **blocks = blocks_new(2 * sizeof(int)), **told = pointers_new();
    told[test_rank] = MINE(int, blocks) + 1;
    armci_exchange_address(told, test_ranks);
    ARMCI_PutValueInt(test_rank + 1, told[rank_at(1)], rank_at(1));
    ARMCI_Barrier();
    EXPECT_EQ(MINE(int, blocks)[1], rank_at(-1) + 1);
    free(told);
    blocks_free(blocks);
}

/* The placement that the job was given says how large a node must be, where it can. */
void nodes_partition_the_ranks(void)
{
    int size = armci_domain_nprocs(ARMCI_DOMAIN_SMP, -1), mine = test_rank / size;
    EXPECT_EQ(size, test_setting("TEST_NODE_SIZE", size));
    EXPECT_EQ(armci_domain_count(ARMCI_DOMAIN_SMP) * size, test_ranks);
    EXPECT_EQ(armci_domain_my_id(ARMCI_DOMAIN_SMP), mine);
    EXPECT_EQ(armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, -1, size - 1), (mine + 1) * size - 1);
    for (int rank = 0; rank < test_ranks; rank++) {
        int node = rank / size;
        EXPECT_EQ(armci_domain_id(ARMCI_DOMAIN_SMP, rank), node);
        EXPECT_EQ(armci_domain_nprocs(ARMCI_DOMAIN_SMP, node), size);
        EXPECT_EQ(armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, node, rank % size), rank);
        EXPECT_EQ(armci_domain_same_id(ARMCI_DOMAIN_SMP, rank) != 0, node == mine);
        EXPECT_EQ(ARMCI_Same_node(rank) != 0, node == mine);
    }
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    /* Told otherwise, Global Arrays would put its arrays outside any allocation. */
    EXPECT_TRUE(ARMCI_Uses_shm());
    EXPECT_TRUE(ARMCI_Uses_shm_grp(&world));
}

void node_mates_share_memory(void)
{
    void **blocks = blocks_new((size_t)test_ranks * sizeof(int));
    for (int rank = 0; rank < test_ranks; rank++)
        if (ARMCI_Same_node(rank))
            *AT(int, blocks, rank, test_rank) = 100 * rank + test_rank + 1;
        else
            ARMCI_PutValueInt(100 * rank + test_rank + 1, AT(int, blocks, rank, test_rank), rank);
    ARMCI_Barrier();
    for (int owner = 0; owner < test_ranks; owner++) {
        int writer = rank_at(1), *cell = AT(int, blocks, owner, writer);
        EXPECT_EQ(ARMCI_GetValueInt(cell, owner), 100 * owner + writer + 1);
        if (ARMCI_Same_node(owner))
            EXPECT_EQ(*cell, 100 * owner + writer + 1);
    }
    blocks_free(blocks);
}
