/* The entries for contiguous puts, gets and accumulates. */
#include "armci/transfer.h"

int PARMCI_Put(void *src, void *dst, int bytes, int proc)
{
    return fs_contiguous(fs_put_call("ARMCI_Put", proc), src, dst, bytes);
}
FS_PROFILED(ARMCI_Put);

int PARMCI_Get(void *src, void *dst, int bytes, int proc)
{
    return fs_contiguous(fs_get_call("ARMCI_Get", proc), src, dst, bytes);
}
FS_PROFILED(ARMCI_Get);

int PARMCI_Acc(int datatype, void *scale, void *src, void *dst, int bytes, int proc)
{
    return fs_contiguous(fs_acc_call("ARMCI_Acc", proc, datatype, scale), src, dst, bytes);
}
FS_PROFILED(ARMCI_Acc);

int PARMCI_NbPut(void *src, void *dst, int bytes, int proc, armci_hdl_t *handle)
{
    return fs_contiguous(fs_nonblocking(fs_put_call("ARMCI_NbPut", proc), handle), src, dst, bytes);
}
FS_PROFILED(ARMCI_NbPut);

int PARMCI_NbGet(void *src, void *dst, int bytes, int proc, armci_hdl_t *handle)
{
    return fs_contiguous(fs_nonblocking(fs_get_call("ARMCI_NbGet", proc), handle), src, dst, bytes);
}
FS_PROFILED(ARMCI_NbGet);

int PARMCI_NbAcc(int datatype, void *scale, void *src, void *dst, int bytes, int proc,
                 armci_hdl_t *handle)
{
    return fs_contiguous(fs_nonblocking(fs_acc_call("ARMCI_NbAcc", proc, datatype, scale), handle),
                         src, dst, bytes);
}
FS_PROFILED(ARMCI_NbAcc);
