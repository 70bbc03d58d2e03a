/* Blocks from MPI_Alloc_mem, or with TEST_WIN_ALLOCATE=1 from MPI_Win_allocate. */
#include "tests/memory/api.h"

static bool by_window;

void api_start(void) { by_window = test_setting("TEST_WIN_ALLOCATE", 0); }
void api_finish(void) {}

struct block api_allocate(size_t bytes)
{
    struct block block = {0};
    const MPI_Aint size = (MPI_Aint)bytes;
    if (by_window) {
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &block.mine, &block.win);
    } else {
        MPI_Alloc_mem(size, MPI_INFO_NULL, &block.mine);
        MPI_Win_create(block.mine, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &block.win);
    }
    return block;
}

void api_free(struct block block)
{
    MPI_Win_free(&block.win);
    if (!by_window)
        MPI_Free_mem(block.mine);
}

char api_read(struct block block, int rank)
{
    char value;
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, block.win);
    MPI_Get(&value, 1, MPI_CHAR, rank, 0, 1, MPI_CHAR, block.win);
    MPI_Win_unlock(rank, block.win);
    return value;
}

void api_write(struct block block, int rank, const char *from, int bytes)
{
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, block.win);
    MPI_Put(from, bytes, MPI_CHAR, rank, 0, bytes, MPI_CHAR, block.win);
    MPI_Win_unlock(rank, block.win);
}

void api_synchronize(struct block block)
{
    const long way = test_setting("TEST_SYNC", 0);
    if (way == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (way == 1) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, block.win);
    } else {
        MPI_Group all;
        MPI_Win_get_group(block.win, &all);
        MPI_Win_post(all, 0, block.win);
        MPI_Win_start(all, 0, block.win);
        MPI_Win_complete(block.win);
        MPI_Win_wait(block.win);
        MPI_Group_free(&all);
    }
}
