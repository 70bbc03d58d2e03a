/* Preloaded into the benchmarks, this makes the library lose data, which they must notice. */
#include <armci.h>

int ARMCI_PutS(void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
               int proc)
{
    (void)levels;
    int all_but_the_last_row[] = {count[0], count[1] - 1};
    return PARMCI_PutS(src, src_stride, dst, dst_stride, all_but_the_last_row, 1, proc);
}

int ARMCI_Rmw(int op, void *local, void *remote, int increment, int proc)
{
    static int calls;
    return PARMCI_Rmw(op, local, remote, ++calls == 2 ? 0 : increment, proc);
}
