/* A program that defines some of ARMCI's names itself, as a profiler does. It must see each of
 * its own calls once, and none that the library makes on its behalf. */
#pragma GCC visibility push(default)
#include <armci.h>
#pragma GCC visibility pop

#include "tests/armci/support.h"

static struct {
    int init, finalize, malloc, put, put_strided, nb_get, wait, fence, all_fence, barrier;
} seen;

/* clang-format off */
#define COUNTED(counter, call) { seen.counter++; return call; }
#define COUNTED_VOID(counter, call) { seen.counter++; call; }

int ARMCI_Init(void) COUNTED(init, PARMCI_Init())
int ARMCI_Finalize(void) COUNTED(finalize, PARMCI_Finalize())
int ARMCI_Malloc(void **pointers, armci_size_t bytes) COUNTED(malloc, PARMCI_Malloc(pointers, bytes))
int ARMCI_Put(void *src, void *dst, int bytes, int proc)
    COUNTED(put, PARMCI_Put(src, dst, bytes, proc))
int ARMCI_PutS(void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
               int proc)
    COUNTED(put_strided, PARMCI_PutS(src, src_stride, dst, dst_stride, count, levels, proc))
int ARMCI_NbGet(void *src, void *dst, int bytes, int proc, armci_hdl_t *handle)
    COUNTED(nb_get, PARMCI_NbGet(src, dst, bytes, proc, handle))
int ARMCI_Wait(armci_hdl_t *handle) COUNTED(wait, PARMCI_Wait(handle))
void ARMCI_Fence(int proc) COUNTED_VOID(fence, PARMCI_Fence(proc))
void ARMCI_AllFence(void) COUNTED_VOID(all_fence, PARMCI_AllFence())
void armci_msg_barrier(void) COUNTED_VOID(barrier, parmci_msg_barrier())

int main(int argc, char **argv)
/* clang-format on */
{
    MPI_Init(&argc, &argv);
    test_begin();
    ARMCI_Init();
    int next = rank_at(1), sent = test_rank + 1, received[5], bytes = sizeof sent;
    void **blocks = blocks_new(sizeof received);
    int *remote = blocks[next];
    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);

    ARMCI_Put(&sent, remote, bytes, next);
    ARMCI_PutS(&sent, NULL, remote + 1, NULL, &bytes, 0, next);
    ARMCI_PutValueInt(sent, remote + 2, next);
    ARMCI_Put_flag(&sent, remote + 3, bytes, remote + 4, sent, next);
    ARMCI_Fence(next);
    ARMCI_AllFence();
    armci_msg_barrier();
    ARMCI_NbGet(remote, received, sizeof received, next, &handle);
    ARMCI_Wait(&handle);
    for (int i = 0; i < COUNT_OF(received); i++)
        EXPECT_EQ(received[i], sent);
    EXPECT_EQ(ARMCI_GetValueInt(remote, next), sent);
    blocks_free(blocks);
    ARMCI_Finalize();

    expect_same(&seen, (int[]){1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, sizeof seen, "the counts of calls");
    test_end();
    MPI_Finalize();
    return 0;
}
