#include "armci/transfer.h"

int fs_transfer_patch(struct fs_call call, void *src, const int *src_stride, void *dst,
                      const int *dst_stride, const int *count, int levels)
{
    const bool get = call.action == FS_GET;
    void *here = get ? dst : src, *there = get ? src : dst;
    struct fs_layout local, target;
    fs_check_shape(call.name, count, levels);
    fs_check_row(&call, count[0]);
    fs_describe(call.name, &local, get ? dst_stride : src_stride, count, levels);
    fs_describe(call.name, &target, get ? src_stride : dst_stride, count, levels);
    if (target.size == 0)
        return 0;
    fs_check_pointer(call.name, "the local buffer", here);
    const struct fs_block block =
        fs_block_of(call.name, call.proc, (uintptr_t)fs_at(there, target.low),
                    (uint64_t)target.high - (uint64_t)target.low);
    fs_issue(&call, &block, here, here, &local, there, &target);
    return 0;
}
