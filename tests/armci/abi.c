/* What prebuilt Global Arrays libraries have compiled in. */
#include "tests/armci/steps.h"

static void expect_counting(const int *values, int count)
{
    for (int i = 0; i < count; i++)
        EXPECT_EQ(values[i], i);
}

#define EXPECT_COUNTING(...) expect_counting((int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))

void binary_layout(void)
{
    EXPECT_EQ(sizeof(armci_hdl_t), 8);
    EXPECT_EQ(_Alignof(armci_hdl_t), _Alignof(int));
    EXPECT_EQ(_Generic((armci_size_t)0, long : 1, default : 0), 1);
    EXPECT_EQ(sizeof(armci_domain_t), sizeof(int));

    /* MPICH's communicators are integers, and Open MPI's are pointers. */
    EXPECT_EQ(sizeof(ARMCI_Group), _Generic(MPI_COMM_WORLD, int : 32, default : 40));
    EXPECT_EQ(offsetof(ARMCI_Group, comm), 0);

    EXPECT_EQ(offsetof(armci_giov_t, src_ptr_array), 0);
    EXPECT_EQ(offsetof(armci_giov_t, dst_ptr_array), 8);
    EXPECT_EQ(offsetof(armci_giov_t, bytes), 16);
    EXPECT_EQ(offsetof(armci_giov_t, ptr_array_len), 20);
    EXPECT_EQ(sizeof(armci_giov_t), 24);

    EXPECT_COUNTING(ARMCI_ACC_INT, ARMCI_ACC_LNG, ARMCI_ACC_FLT, ARMCI_ACC_DBL, ARMCI_ACC_CPL,
                    ARMCI_ACC_DCP);
    EXPECT_COUNTING(ARMCI_FETCH_AND_ADD, ARMCI_FETCH_AND_ADD_LONG, ARMCI_SWAP, ARMCI_SWAP_LONG);
    EXPECT_COUNTING(SCOPE_ALL, SCOPE_NODE, SCOPE_MASTERS);
    EXPECT_COUNTING(ARMCI_INT, ARMCI_LONG, ARMCI_LONG_LONG, ARMCI_FLOAT, ARMCI_DOUBLE);
    EXPECT_COUNTING(ARMCI_DOMAIN_SMP);
}
