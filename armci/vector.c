/* A descriptor's two arrays of pointers are the lists of two layouts around address 0. */
#include "armci/transfer.h"

/* Bounds the copy of the lists that a transfer keeps while it waits. */
enum { MOST_SEGMENTS = 4096 };

struct segments {
    const fs_offset *local, *remote;
    int bytes, count;
};

static struct segments segments_of(const struct fs_call *call, const armci_giov_t *vector)
{
    const bool get = call->action == FS_GET;
    return (struct segments){(fs_offset *)(get ? vector->dst_ptr_array : vector->src_ptr_array),
                             (fs_offset *)(get ? vector->src_ptr_array : vector->dst_ptr_array),
                             vector->bytes, vector->bytes ? vector->ptr_array_len : 0};
}

/* Takes the leading segments that lie in one block, which is returned. */
static struct fs_block take_piece(const struct fs_call *call, struct segments *rest,
                                  struct segments *piece)
{
    const struct fs_block block = fs_block_of(call->name, call->proc, rest->remote[0], rest->bytes);
    const uint64_t last = block.size - rest->bytes;
    const int most = (int)fs_min(rest->count, MOST_SEGMENTS);
    int count = 0;
    while (count < most && rest->local[count] && rest->remote[count] - block.base <= last)
        count++;
    if (count == 0)
        fs_die("%s: a local buffer is NULL", call->name);
    *piece = (struct segments){rest->local, rest->remote, rest->bytes, count};
    *rest = (struct segments){rest->local + count, rest->remote + count, rest->bytes,
                              rest->count - count};
    return block;
}

static void check(const struct fs_call *call, const armci_giov_t *vector)
{
    fs_check_row(call, vector->bytes);
    fs_check_count(call->name, "the number of segments", vector->ptr_array_len);
    struct segments rest = segments_of(call, vector), piece;
    if (rest.count > 0 && (!rest.local || !rest.remote))
        fs_die("%s: an array of pointers is NULL", call->name);
    while (rest.count > 0)
        take_piece(call, &rest, &piece);
}

static int transfer(struct fs_call call, const armci_giov_t *vectors, int count)
{
    fs_check_count(call.name, "the number of descriptors", count);
    if (count > 0)
        fs_check_pointer(call.name, "the array of descriptors", vectors);
    for (int i = 0; i < count; i++)
        check(&call, &vectors[i]);

    /* Only puts depend on the order of their pieces. The others wait once, at the end. */
    armci_hdl_t pieces = {{0}};
    const bool waits_at_end = !call.nonblocking && call.action != FS_PUT;
    if (waits_at_end) {
        call.nonblocking = true;
        call.handle = &pieces;
    }
    for (int i = 0; i < count; i++) {
        for (struct segments rest = segments_of(&call, &vectors[i]), piece; rest.count > 0;) {
            const struct fs_block block = take_piece(&call, &rest, &piece);
            struct fs_layout local, target;
            fs_layout_list(&local, piece.local, NULL, piece.bytes, piece.count);
            fs_layout_list(&target, piece.remote, NULL, piece.bytes, piece.count);
            fs_issue(&call, &block, NULL, NULL, &local, NULL, &target);
        }
    }
    return waits_at_end ? PARMCI_Wait(&pieces) : 0;
}

int PARMCI_PutV(armci_giov_t *vectors, int count, int proc)
{
    return transfer(fs_put_call("ARMCI_PutV", proc), vectors, count);
}
FS_PROFILED(ARMCI_PutV);

int PARMCI_GetV(armci_giov_t *vectors, int count, int proc)
{
    return transfer(fs_get_call("ARMCI_GetV", proc), vectors, count);
}
FS_PROFILED(ARMCI_GetV);

int PARMCI_AccV(int datatype, void *scale, armci_giov_t *vectors, int count, int proc)
{
    return transfer(fs_acc_call("ARMCI_AccV", proc, datatype, scale), vectors, count);
}
FS_PROFILED(ARMCI_AccV);

int PARMCI_NbPutV(armci_giov_t *vectors, int count, int proc, armci_hdl_t *handle)
{
    return transfer(fs_nonblocking(fs_put_call("ARMCI_NbPutV", proc), handle), vectors, count);
}
FS_PROFILED(ARMCI_NbPutV);

int PARMCI_NbGetV(armci_giov_t *vectors, int count, int proc, armci_hdl_t *handle)
{
    return transfer(fs_nonblocking(fs_get_call("ARMCI_NbGetV", proc), handle), vectors, count);
}
FS_PROFILED(ARMCI_NbGetV);

int PARMCI_NbAccV(int datatype, void *scale, armci_giov_t *vectors, int count, int proc,
                  armci_hdl_t *handle)
{
    return transfer(fs_nonblocking(fs_acc_call("ARMCI_NbAccV", proc, datatype, scale), handle),
                    vectors, count);
}
FS_PROFILED(ARMCI_NbAccV);
