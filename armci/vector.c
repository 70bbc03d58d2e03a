/* A descriptor's two arrays of pointers are the lists of two layouts around address 0. */
#include "armci/transfer.h"

#include <stdlib.h>

/* Bounds the copy of the lists that a transfer keeps while it waits. */
enum { MOST_SEGMENTS = 4096 };

struct segments {
    const fs_offset *local, *remote;
    int bytes, count;
};

/* The least range of addresses that holds some segments. */
struct bounds {
    int64_t low, high;
};
#define EMPTY_BOUNDS ((struct bounds){INT64_MAX, 0})

/* What a call touches on each side. */
struct footprint {
    struct bounds local, remote;
};

static inline void widen(struct bounds *bounds, int64_t low, int64_t high)
{
    *bounds = (struct bounds){fs_min(bounds->low, low), fs_max(bounds->high, high)};
}

static bool touches(struct bounds bounds, const void *start, int64_t bytes)
{
    return bytes > 0 && bounds.low < (intptr_t)start + bytes && (intptr_t)start < bounds.high;
}

static struct segments segments_of(const struct fs_call *call, const armci_giov_t *vector)
{
    const bool get = call->action == FS_GET;
    return (struct segments){(fs_offset *)(get ? vector->dst_ptr_array : vector->src_ptr_array),
                             (fs_offset *)(get ? vector->src_ptr_array : vector->dst_ptr_array),
                             vector->bytes, vector->bytes ? vector->ptr_array_len : 0};
}

/* Takes the leading segments that lie in one block, which is returned. Adds them to `footprint`
 * unless that is null. */
FS_INLINE struct fs_block take_piece(const struct fs_call *call, struct segments *rest,
                                     struct segments *piece, struct footprint *footprint)
{
    const struct fs_block block = fs_block_of(call->name, call->proc, rest->remote[0], rest->bytes);
    const uint64_t last = block.size - rest->bytes;
    const int most = (int)fs_min(rest->count, MOST_SEGMENTS);
    int count = 0;
    struct bounds starts = EMPTY_BOUNDS;
    for (; count < most && rest->local[count] && rest->remote[count] - block.base <= last; count++)
        widen(&starts, rest->local[count], rest->local[count]);
    if (count == 0)
        fs_die("%s: a local buffer is NULL", call->name);
    if (footprint) {
        widen(&footprint->local, starts.low, starts.high + rest->bytes);
        /* The whole block stands for the remote segments, which spares a search of them. */
        widen(&footprint->remote, (int64_t)block.base, (int64_t)(block.base + block.size));
    }
    *piece = (struct segments){rest->local, rest->remote, rest->bytes, count};
    *rest = (struct segments){rest->local + count, rest->remote + count, rest->bytes,
                              rest->count - count};
    return block;
}

static void check(const struct fs_call *call, const armci_giov_t *vector,
                  struct footprint *footprint)
{
    fs_check_row(call, vector->bytes);
    fs_check_count(call->name, "the number of segments", vector->ptr_array_len);
    struct segments rest = segments_of(call, vector), piece;
    if (rest.count > 0 && (!rest.local || !rest.remote))
        fs_die("%s: an array of pointers is NULL", call->name);
    while (rest.count > 0)
        take_piece(call, &rest, &piece, footprint);
}

/* Whether the call could write over its own source, descriptors or arrays of pointers. */
static bool may_overwrite_input(const struct fs_call *call, const armci_giov_t *vectors, int count,
                                struct footprint footprint)
{
    const bool get = call->action == FS_GET;
    const struct bounds written = get ? footprint.local : footprint.remote,
                        read = get ? footprint.remote : footprint.local;
    if (read.low < written.high && written.low < read.high && fs_shares_addresses(call->proc))
        return true;
    bool hit = touches(written, vectors, count * (int64_t)sizeof *vectors);
    for (int i = 0; i < count; i++) {
        const struct segments all = segments_of(call, &vectors[i]);
        const int64_t bytes = all.count * (int64_t)sizeof(void *);
        hit |= touches(written, all.local, bytes) || touches(written, all.remote, bytes);
    }
    return hit && (get || fs_shares_addresses(call->proc));
}

static int issue(struct fs_call call, const armci_giov_t *vectors, int count)
{
    /* Only puts depend on the order of their pieces. The others wait once, at the end. */
    armci_hdl_t pieces = {{0}};
    const bool waits_at_end = !call.nonblocking && call.action != FS_PUT;
    if (waits_at_end) {
        call.nonblocking = true;
        call.handle = &pieces;
    }
    for (int i = 0; i < count; i++) {
        for (struct segments rest = segments_of(&call, &vectors[i]), piece; rest.count > 0;) {
            const struct fs_block block = take_piece(&call, &rest, &piece, NULL);
            struct fs_layout local, target;
            fs_layout_list(&local, piece.local, NULL, piece.bytes, piece.count);
            fs_layout_list(&target, piece.remote, NULL, piece.bytes, piece.count);
            fs_issue(&call, &block, NULL, NULL, &local, NULL, &target);
        }
    }
    return waits_at_end ? PARMCI_Wait(&pieces) : 0;
}

/* Issues copies of the descriptors, whose local segments lie end to end in a buffer. It always
 * blocks, so that the copies can be freed here. */
__attribute__((noinline)) static int issue_staged(struct fs_call call, const armci_giov_t *vectors,
                                                  int count)
{
    const bool get = call.action == FS_GET;
    int64_t segments = 0, bytes = 0;
    for (int i = 0; i < count; i++) {
        const struct segments all = segments_of(&call, &vectors[i]);
        segments += all.count;
        bytes += (int64_t)all.count * all.bytes;
    }
    armci_giov_t *copies = fs_calloc(count, sizeof *copies);
    void **local = fs_calloc(segments, 3 * sizeof(void *));
    void **remote = local + segments, **staged = remote + segments;
    char *buffer = fs_staging_buffer(call.name, bytes), *next = buffer;
    for (int64_t i = 0, at = 0; i < count; i++) {
        const struct segments all = segments_of(&call, &vectors[i]);
        copies[i] = (armci_giov_t){.src_ptr_array = (get ? remote : staged) + at,
                                   .dst_ptr_array = (get ? staged : remote) + at,
                                   .bytes = all.bytes,
                                   .ptr_array_len = all.count};
        for (int j = 0; j < all.count; j++, at++, next += all.bytes) {
            local[at] = fs_at(NULL, all.local[j]);
            remote[at] = fs_at(NULL, all.remote[j]);
            staged[at] = get ? next : memcpy(next, local[at], all.bytes);
        }
    }
    call.nonblocking = false;
    const int status = issue(call, copies, count);
    for (int64_t i = 0, at = 0; get && i < count; i++)
        for (int j = 0; j < copies[i].ptr_array_len; j++, at++)
            memcpy(local[at], staged[at], copies[i].bytes);
    free(buffer);
    free(local);
    free(copies);
    return status;
}

static int transfer(struct fs_call call, const armci_giov_t *vectors, int count)
{
    fs_check_count(call.name, "the number of descriptors", count);
    if (count > 0)
        fs_check_pointer(call.name, "the array of descriptors", vectors);
    struct footprint footprint = {EMPTY_BOUNDS, EMPTY_BOUNDS};
    for (int i = 0; i < count; i++)
        check(&call, &vectors[i], &footprint);
    return may_overwrite_input(&call, vectors, count, footprint)
               ? issue_staged(call, vectors, count)
               : issue(call, vectors, count);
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
