/* The entries for strided puts, gets and accumulates. */
#include "armci/transfer.h"

int PARMCI_PutS(void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                int proc)
{
    return fs_strided(fs_put_call("ARMCI_PutS", proc), src, src_stride, dst, dst_stride, count,
                      levels);
}
FS_PROFILED(ARMCI_PutS);

int PARMCI_GetS(void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                int proc)
{
    return fs_strided(fs_get_call("ARMCI_GetS", proc), src, src_stride, dst, dst_stride, count,
                      levels);
}
FS_PROFILED(ARMCI_GetS);

int PARMCI_AccS(int datatype, void *scale, void *src, int src_stride[], void *dst, int dst_stride[],
                int count[], int levels, int proc)
{
    return fs_strided(fs_acc_call("ARMCI_AccS", proc, datatype, scale), src, src_stride, dst,
                      dst_stride, count, levels);
}
FS_PROFILED(ARMCI_AccS);

int PARMCI_NbPutS(void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                  int proc, armci_hdl_t *handle)
{
    return fs_strided(fs_nonblocking(fs_put_call("ARMCI_NbPutS", proc), handle), src, src_stride,
                      dst, dst_stride, count, levels);
}
FS_PROFILED(ARMCI_NbPutS);

int PARMCI_NbGetS(void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                  int proc, armci_hdl_t *handle)
{
    return fs_strided(fs_nonblocking(fs_get_call("ARMCI_NbGetS", proc), handle), src, src_stride,
                      dst, dst_stride, count, levels);
}
FS_PROFILED(ARMCI_NbGetS);

int PARMCI_NbAccS(int datatype, void *scale, void *src, int src_stride[], void *dst,
                  int dst_stride[], int count[], int levels, int proc, armci_hdl_t *handle)
{
    return fs_strided(fs_nonblocking(fs_acc_call("ARMCI_NbAccS", proc, datatype, scale), handle),
                      src, src_stride, dst, dst_stride, count, levels);
}
FS_PROFILED(ARMCI_NbAccS);
