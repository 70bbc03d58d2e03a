/* Legal but unusual arguments to the calls that make windows. */
#include "tests/shim/support.h"

#include <stdio.h>

static MPI_Comm host_comm(void)
{
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    return host;
}

static void expect_alignment(MPI_Comm host, long alignment, bool apart)
{
    int rank, ranks;
    MPI_Comm_rank(host, &rank);
    MPI_Comm_size(host, &ranks);
    char text[24], *base;
    MPI_Info info;
    MPI_Win win;
    snprintf(text, sizeof text, "%ld", alignment);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", text);
    MPI_Info_set(info, "alloc_shared_noncontig", apart ? "true" : "false");
    MPI_Win_allocate_shared(40, 1, info, host, &base, &win);
    expect_ours(win);
    memset(base, rank + 1, 40);
    MPI_Win_fence(0, win);
    for (int owner = 0; owner < ranks; owner++) {
        MPI_Aint size;
        int unit;
        MPI_Win_shared_query(win, owner, &size, &unit, &base);
        EXPECT_EQ((uintptr_t)(base - (apart ? 0 : 40 * owner)) % alignment, 0);
        EXPECT_TRUE(base[0] == owner + 1 && base[39] == owner + 1);
    }
    MPI_Win_free(&win);
    MPI_Info_free(&info);
}

CASE(shared_windows_are_aligned_as_asked)
{
    MPI_Comm host = host_comm();
    for (long alignment = 8; alignment <= 8 << 20; alignment *= 32) {
        expect_alignment(host, alignment, false);
        expect_alignment(host, alignment, true);
    }
    MPI_Comm_free(&host);
}

CASE(a_shared_window_beyond_the_hosts_memory_is_refused_on_every_rank)
{
    MPI_Comm host = host_comm();
    MPI_Comm_set_errhandler(host, MPI_ERRORS_RETURN);
    int rank;
    MPI_Comm_rank(host, &rank);
    void *base;
    MPI_Win win;
    const MPI_Aint sizes[] = {(MPI_Aint)40 << 40, INT64_MAX};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        const int status =
            MPI_Win_allocate_shared(rank ? 8 : sizes[i], 1, MPI_INFO_NULL, host, &base, &win);
        EXPECT_EQ(class_of(status), MPI_ERR_NO_MEM);
    }
    expect_alignment(host, 8, false);
    MPI_Comm_free(&host);
}

#if MPI_VERSION >= 4
CASE(a_unit_may_be_wider_than_an_int)
{
    const MPI_Aint wide = ((MPI_Aint)1 << 32) + 8;
    const int next = (test_rank + 1) % test_ranks;
    char *base, *queried;
    MPI_Aint size, unit;
    MPI_Win win;
    MPI_Win_allocate_c(wide + 1, wide, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    expect_ours(win);
    MPI_Win_shared_query_c(win, test_rank, &size, &unit, &queried);
    EXPECT_TRUE(size == wide + 1 && unit == wide && queried == base);
    base[8] = base[wide] = 0;
    MPI_Win_fence(0, win);
    MPI_Put("x", 1, MPI_CHAR, next, 1, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    EXPECT_TRUE(base[wide] == 'x' && base[8] == 0);
    MPI_Win_free(&win);
}
#endif
