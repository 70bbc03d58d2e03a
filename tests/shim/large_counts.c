/* MPI-4's large-count calls, and types from its large-count constructors. */
#include "tests/shim/support.h"

#if MPI_VERSION >= 4

static void use_every_call(MPI_Win win, int *base, MPI_Comm comm)
{
    int rank, ranks, ones[] = {1, 1, 1}, values[] = {1, 2, 3}, fetched[4][3] = {{0}};
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    int next = (rank + 1) % ranks;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    expect_ours(win);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
    MPI_Put_c(values, 3, MPI_INT, next, 0, 3, MPI_INT, win);
    MPI_Rput_c(values, 3, MPI_INT, next, 3, 3, MPI_INT, win, &requests[0]);
    MPI_Win_flush(next, win);
    MPI_Get_c(fetched[0], 3, MPI_INT, next, 3, 3, MPI_INT, win);
    MPI_Rget_c(fetched[1], 3, MPI_INT, next, 3, 3, MPI_INT, win, &requests[1]);
    MPI_Accumulate_c(ones, 3, MPI_INT, next, 0, 3, MPI_INT, MPI_SUM, win);
    MPI_Raccumulate_c(ones, 3, MPI_INT, next, 0, 3, MPI_INT, MPI_SUM, win, &requests[2]);
    MPI_Get_accumulate_c(ones, 3, MPI_INT, fetched[2], 3, MPI_INT, next, 0, 3, MPI_INT, MPI_SUM,
                         win);
    MPI_Rget_accumulate_c(ones, 3, MPI_INT, fetched[3], 3, MPI_INT, next, 0, 3, MPI_INT, MPI_SUM,
                          win, &requests[3]);
    MPI_Waitall(4, requests, statuses);
    MPI_Win_unlock(next, win);
    MPI_Barrier(comm);
    for (int i = 0; i < 4; i++)
        expect_ints(fetched[i], 3, i < 2 ? 1 : i + 1);
    expect_ints(base, 3, 5);
    MPI_Win_free(&win);
}

CASE(large_count_calls)
{
    int memory[6], *base, *queried;
    MPI_Aint bytes = sizeof memory, size, unit;
    MPI_Win win;
    MPI_Win_create_c(memory, bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    use_every_call(win, memory, MPI_COMM_WORLD);
    MPI_Win_allocate_c(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    use_every_call(win, base, MPI_COMM_WORLD);

    MPI_Comm host;
    int rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &rank);
    MPI_Win_allocate_shared_c(bytes, sizeof(int), MPI_INFO_NULL, host, &base, &win);
    MPI_Win_shared_query_c(win, rank, &size, &unit, &queried);
    EXPECT_TRUE(size == bytes && unit == sizeof(int) && queried == base);
    use_every_call(win, base, host);
    MPI_Comm_free(&host);
}

/* Each type picks the ints at 1 and 3, in that order. */
WINDOW_CASE(large_count_constructors, 5, int)
{
    const MPI_Count ones[] = {1, 1}, cells[] = {1, 3}, bytes[] = {4, 12}, square[] = {2, 2};
    MPI_Datatype types[10], second, padded;
    MPI_Type_indexed_c(1, ones, cells, MPI_INT, &second);
    MPI_Type_create_resized_c(second, 0, 8, &padded);
    MPI_Type_contiguous_c(2, padded, &types[0]);
    MPI_Type_vector_c(2, 1, 2, second, &types[1]);
    MPI_Type_create_hvector_c(2, 1, 8, second, &types[2]);
    MPI_Type_indexed_c(2, ones, cells, MPI_INT, &types[3]);
    MPI_Type_create_hindexed_c(2, ones, bytes, MPI_INT, &types[4]);
    MPI_Type_create_indexed_block_c(2, 1, cells, MPI_INT, &types[5]);
    MPI_Type_create_hindexed_block_c(2, 1, bytes, MPI_INT, &types[6]);
    MPI_Type_create_struct_c(2, ones, bytes, (MPI_Datatype[]){MPI_INT, MPI_INT}, &types[7]);
    MPI_Type_create_subarray_c(2, square, (MPI_Count[]){2, 1}, (MPI_Count[]){0, 1}, MPI_ORDER_C,
                               MPI_INT, &types[8]);
    MPI_Type_create_darray_c(2, 1, 1, (MPI_Count[]){4}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){1},
                             (int[]){2}, MPI_ORDER_C, MPI_INT, &types[9]);
    for (int i = 0; i < COUNT_OF(types); i++) {
        int values[] = {i + 1, i + 2};
        MPI_Win_fence(0, w->win);
        MPI_Put(values, 2, MPI_INT, w->next, at(w, w->next, 0), 1, committed(types[i]), w->win);
        MPI_Win_fence(0, w->win);
        EXPECT(memcmp(w->base, (int[]){0, i + 1, 0, i + 2, 0}, w->bytes) == 0, "type %d", i);
        MPI_Type_free(&types[i]);
    }
    MPI_Type_free(&second);
    MPI_Type_free(&padded);
}

#endif
