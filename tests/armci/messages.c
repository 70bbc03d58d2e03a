/* Two-sided messages, broadcasts and trees. */
#include "tests/armci/scopes.h"

enum { BYTES = 20001 };

static char buffer[BYTES];

/* Every rank starts with its own contents, and expect_from says whose they should be now. */
static void reset(void) { fill_bytes(buffer, BYTES, (uint64_t)test_rank); }
static void expect_from(int rank)
{
    expect_filled(buffer, BYTES, (uint64_t)rank);
    reset();
}

void send_and_receive(void)
{
    reset();
    if (test_rank != 0) {
        armci_msg_snd(7, buffer, BYTES, 0);
        armci_msg_snd(8, buffer, test_rank, 0);
        armci_msg_rcv(9, buffer, BYTES, NULL, 0);
        expect_from(0);
        return;
    }
    int received = -1, senders = 0;
    for (int rank = last_rank(); rank > 0; rank--) {
        armci_msg_rcv(7, buffer, BYTES, &received, rank);
        EXPECT_EQ(received, BYTES);
        expect_from(rank);
    }
    for (int i = 1; i < test_ranks; i++) {
        int sender = armci_msg_rcvany(8, buffer, BYTES, &received);
        EXPECT_EQ(received, sender);
        expect_filled(buffer, (size_t)received, (uint64_t)sender);
        senders += sender;
    }
    EXPECT_EQ(senders, test_ranks * last_rank() / 2);
    reset();
    for (int rank = 1; rank < test_ranks; rank++)
        armci_msg_snd(9, buffer, BYTES, rank);
}

void broadcasts(void)
{
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    reset();
    armci_msg_bcast(buffer, BYTES, last_rank());
    expect_from(last_rank());
    armci_msg_brdcst(buffer, BYTES, test_ranks / 2);
    expect_from(test_ranks / 2);
    armci_msg_bcast(buffer, 0, 0);
    expect_from(test_rank);

    for (int scope = SCOPE_ALL; scope <= SCOPE_MASTERS; scope++) {
        int root = last_in_scope(scope), source = in_scope(scope, test_rank) ? root : test_rank;
        armci_msg_bcast_scope(scope, buffer, BYTES, root);
        expect_from(source);
        armci_msg_group_bcast_scope(scope, buffer, BYTES, root, &world);
        expect_from(source);
    }
    armci_msg_clus_brdcst(buffer, BYTES);
    expect_from(first_in_scope(SCOPE_NODE));
    armci_grp_clus_brdcst(buffer, BYTES, last_in_scope(SCOPE_NODE), node_size(), &world);
    expect_from(last_in_scope(SCOPE_NODE));
}

void messages_within_groups(void)
{
    ARMCI_Group half = half_group();
    int me, size, root = test_rank % 2;
    ARMCI_Group_rank(&half, &me);
    ARMCI_Group_size(&half, &size);
    reset();
    armci_msg_group_bcast_scope(SCOPE_ALL, buffer, BYTES, root, &half);
    expect_from(root);

    void **pointers = pointers_new();
    pointers[me] = (void *)(uintptr_t)(test_rank + 1);
    armci_exchange_address_grp(pointers, size, &half);
    for (int i = 0; i < size; i++)
        EXPECT_EQ((uintptr_t)pointers[i], ARMCI_Absolute_id(&half, i) + 1);
    free(pointers);
    ARMCI_Group_free(&half);
}

struct place {
    int root, up, left, right;
};

/* Checks the links below `rank`, and counts the ranks there. */
static int subtree_size(const struct place *places, int scope, int rank, int up)
{
    if (rank == -1)
        return 0;
    EXPECT(rank >= 0 && rank < test_ranks && in_scope(scope, rank), "%d is in the tree", rank);
    EXPECT_EQ(places[rank].up, up);
    EXPECT_EQ(places[rank].root, first_in_scope(scope));
    return 1 + subtree_size(places, scope, places[rank].left, rank) +
           subtree_size(places, scope, places[rank].right, rank);
}

void binary_trees(void)
{
    struct place *places = test_alloc((size_t)test_ranks * sizeof *places), mine;
    for (int scope = SCOPE_ALL; scope <= SCOPE_MASTERS; scope++) {
        int members = 0;
        for (int rank = 0; rank < test_ranks; rank++)
            members += in_scope(scope, rank);
        armci_msg_bintree(scope, &mine.root, &mine.up, &mine.left, &mine.right);
        MPI_Allgather(&mine, 4, MPI_INT, places, 4, MPI_INT, MPI_COMM_WORLD);
        EXPECT_EQ(subtree_size(places, scope, first_in_scope(scope), -1), members);
    }
    free(places);
}

/* A sleep lasts at least as long as was asked, however busy the machine is. */
void timer_counts_seconds(void)
{
    double before = armci_timer();
    sleep_milliseconds(2);
    EXPECT_TRUE(armci_timer() - before > 0.001);
}
