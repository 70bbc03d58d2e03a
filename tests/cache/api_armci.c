#include "tests/armci/support.h"
#include "tests/cache/api.h"

static void **blocks;
static ARMCI_Group half;

void api_start(bool threaded)
{
    ARMCI_Init_thread(threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    test_begin();
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    ARMCIX_Group_split(&world, test_rank % 2, 0, &half);
}

void api_finish(void)
{
    ARMCI_Finalize();
    test_end();
    MPI_Finalize();
}

int *api_open(int cells)
{
    blocks = blocks_new(cells * sizeof(int));
    ARMCIX_Name_allocation(blocks[test_rank], test_rank, "cells");
    return blocks[test_rank];
}

void api_close(void) { blocks_free(blocks); }

void api_promise(bool promised) { ARMCIX_Cache_promise(blocks[0], 0, promised); }

void api_get(struct patch patch, int *result, int style)
{
    const int bytes = patch.run * (int)sizeof(int);
    if (patch.stride) {
        int count[] = {bytes, patch.rows};
        int stride = patch.stride * (int)sizeof(int), pitch = patch.pitch * (int)sizeof(int);
        int *first = AT(int, blocks, patch.rank, patch.starts[0]);
        if (style % 2)
            ARMCI_NbGetS(first, &stride, result, &pitch, count, 1, patch.rank, NULL);
        else
            ARMCI_GetS(first, &stride, result, &pitch, count, 1, patch.rank);
        return;
    }
    void *from[patch.rows], *to[patch.rows];
    for (int row = 0; row < patch.rows; row++) {
        from[row] = AT(int, blocks, patch.rank, patch.starts[row]);
        to[row] = result + row * patch.pitch;
    }
    armci_giov_t vector = {
        .src_ptr_array = from, .dst_ptr_array = to, .bytes = bytes, .ptr_array_len = patch.rows};
    if (style % 2)
        ARMCI_NbGetV(&vector, 1, patch.rank, NULL);
    else
        ARMCI_GetV(&vector, 1, patch.rank);
}

void api_wait(void) { ARMCI_WaitAll(); }

void api_put(int rank, int cell, const int *values, int count)
{
    ARMCI_Put((void *)values, AT(int, blocks, rank, cell), count * (int)sizeof(int), rank);
}

/* ARMCI_AllFence would count as a synchronisation. */
void api_fence(void)
{
    for (int rank = 0; rank < test_ranks; rank++)
        ARMCI_Fence(rank);
}

int api_fetch_and_add(int rank, int cell, int increment)
{
    int old;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &old, AT(int, blocks, rank, cell), increment, rank);
    return old;
}

void api_barrier(int groups)
{
    if (groups == 1)
        armci_msg_barrier();
    else
        armci_msg_group_barrier(&half);
}
