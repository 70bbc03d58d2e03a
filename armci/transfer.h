/* The one path from a put, get or accumulate of any shape to the window interface. It is inline,
 * so that each entry keeps only the branches that it needs. */
#ifndef FARSIDE_ARMCI_TRANSFER_H
#define FARSIDE_ARMCI_TRANSFER_H

#include "armci/directory.h"
#include "armci/handle.h"

#define FS_INLINE static inline __attribute__((always_inline))

/* What a call does, apart from the bytes that it does it to. */
struct fs_call {
    const char *name;
    int proc;
    enum fs_action action;
    enum fs_op op;
    enum fs_element element;
    const void *operand;
    enum fs_urgency urgency;
    bool nonblocking;
    armci_hdl_t *handle;
};

FS_INLINE struct fs_call fs_put_call(const char *name, int proc)
{
    fs_check_rank(name, proc);
    return (struct fs_call){.name = name, .proc = proc, .action = FS_PUT, .op = FS_REPLACE};
}

FS_INLINE struct fs_call fs_get_call(const char *name, int proc)
{
    fs_check_rank(name, proc);
    return (struct fs_call){.name = name, .proc = proc, .action = FS_GET, .op = FS_NO_OP};
}

struct fs_call fs_acc_call(const char *name, int proc, int datatype, const void *scale);

/* A get starts at once, so that it travels while the caller computes, unless it is to aggregate. */
FS_INLINE struct fs_call fs_nonblocking(struct fs_call call, armci_hdl_t *handle)
{
    call.nonblocking = true;
    call.handle = handle;
    call.urgency = call.action == FS_GET && !fs_handle_is_aggregate(handle) ? FS_SOON : FS_LATER;
    return call;
}

FS_INLINE void fs_check_shape(const char *call, const int *count, int levels)
{
    if ((unsigned)levels > ARMCI_MAX_STRIDE_LEVEL)
        fs_die("%s: %d stride levels; there can be 0 to %d", call, levels, ARMCI_MAX_STRIDE_LEVEL);
    fs_check_pointer(call, "the array of counts", count);
    for (int i = 0; i <= levels; i++)
        if (count[i] < 0)
            fs_die("%s: count[%d] is %d; it cannot be negative", call, i, count[i]);
}

FS_INLINE void fs_describe(const char *call, struct fs_layout *layout, const int *stride,
                           const int *count, int levels)
{
    if (levels > 0)
        fs_check_pointer(call, "an array of strides", stride);
    if (!fs_layout_strided(layout, stride, count, levels))
        fs_die("%s: the counts and strides are too large: the patch overflows 63 bits", call);
}

FS_INLINE void fs_check_row(const struct fs_call *call, int bytes)
{
    fs_check_count(call->name, "the number of bytes", bytes);
    /* ARMCI's element sizes are powers of two. */
    if (call->action == FS_ACCUMULATE && (bytes & (fs_element_size[call->element] - 1)))
        fs_die("%s: %d bytes is not a whole number of %d-byte elements", call->name, bytes,
               fs_element_size[call->element]);
}

FS_INLINE void fs_conclude(const struct fs_call *call, fs_ticket ticket)
{
    if (call->nonblocking)
        fs_handle_add(call->handle, call->proc, ticket);
    else if (ticket != FS_DONE)
        fs_armci.runtime->backend.wait(fs_armci.peer_of[call->proc], ticket);
}

/* The target's layout is around `remote`, and lies in `block`. */
FS_INLINE void fs_issue(const struct fs_call *call, const struct fs_block *block,
                        const void *source, void *result, const struct fs_layout *local,
                        const void *remote, const struct fs_layout *target)
{
    const struct fs_transfer transfer = {.action = call->action,
                                         .op = call->op,
                                         .element = call->element,
                                         .urgency = call->urgency,
                                         .rank = block->rank,
                                         .displacement = (int64_t)((uintptr_t)remote - block->base),
                                         .target = target,
                                         .source_layout = local,
                                         .result_layout = local,
                                         .source = source,
                                         .operand = call->operand,
                                         .result = result};
    fs_conclude(call, fs_armci.runtime->backend.transfer(block->window, &transfer));
}

FS_INLINE int fs_transfer_layouts(const struct fs_call *call, void *src,
                                  const struct fs_layout *src_layout, void *dst,
                                  const struct fs_layout *dst_layout)
{
    const bool get = call->action == FS_GET;
    void *local = get ? dst : src, *remote = get ? src : dst;
    const struct fs_layout *target = get ? src_layout : dst_layout;
    if (target->size == 0)
        return 0;
    fs_check_pointer(call->name, "the local buffer", local);
    const struct fs_block block =
        fs_block_of(call->name, call->proc, (uintptr_t)fs_at(remote, target->low),
                    (uint64_t)target->high - (uint64_t)target->low);
    fs_issue(call, &block, local, local, get ? dst_layout : src_layout, remote, target);
    return 0;
}

FS_INLINE int fs_contiguous(struct fs_call call, void *src, void *dst, int bytes)
{
    struct fs_layout layout;
    fs_check_row(&call, bytes);
    fs_layout_contiguous(&layout, bytes);
    return fs_transfer_layouts(&call, src, &layout, dst, &layout);
}

FS_INLINE int fs_strided(struct fs_call call, void *src, const int *src_stride, void *dst,
                         const int *dst_stride, const int *count, int levels)
{
    struct fs_layout src_layout, dst_layout;
    fs_check_shape(call.name, count, levels);
    fs_check_row(&call, count[0]);
    fs_describe(call.name, &src_layout, src_stride, count, levels);
    fs_describe(call.name, &dst_layout, dst_stride, count, levels);
    return fs_transfer_layouts(&call, src, &src_layout, dst, &dst_layout);
}

/* One element: combines *source into *remote and returns the old value in *result. */
void fs_fetch_element(struct fs_call call, const void *source, void *result, void *remote);

#endif
