#include "armci/transfer.h"

#include <string.h>

struct fs_call fs_acc_call(const char *name, int proc, int datatype, const void *scale)
{
    static const struct {
        enum fs_element element;
        union {
            int i;
            long l;
            float f[2];
            double d[2];
        } one;
    } types[] = {
        [ARMCI_ACC_INT] = {FS_INT32, {.i = 1}},
        [ARMCI_ACC_LNG] = {FS_INT64, {.l = 1}},
        [ARMCI_ACC_FLT] = {FS_FLOAT, {.f = {1}}},
        [ARMCI_ACC_DBL] = {FS_DOUBLE, {.d = {1}}},
        [ARMCI_ACC_CPL] = {FS_COMPLEX_FLOAT, {.f = {1, 0}}},
        [ARMCI_ACC_DCP] = {FS_COMPLEX_DOUBLE, {.d = {1, 0}}},
    };
    fs_check_rank(name, proc);
    if ((unsigned)datatype > ARMCI_ACC_DCP)
        fs_die("%s: type %d is not one of ARMCI_ACC_INT to ARMCI_ACC_DCP", name, datatype);
    fs_check_pointer(name, "the scale", scale);
    const enum fs_element element = types[datatype].element;
    bool unit = true;
    for (size_t at = 0; at < fs_element_size[element]; at += sizeof(uint32_t))
        unit &= memcmp((const char *)scale + at, (const char *)&types[datatype].one + at,
                       sizeof(uint32_t)) == 0;
    return (struct fs_call){.name = name,
                            .proc = proc,
                            .action = FS_ACCUMULATE,
                            .op = unit ? FS_SUM : FS_ADD_SCALED,
                            .element = element,
                            .operand = scale};
}

void fs_fetch_element(struct fs_call call, const void *source, void *result, void *remote)
{
    struct fs_layout layout;
    fs_layout_contiguous(&layout, fs_element_size[call.element]);
    const struct fs_block block = fs_block_of(call.name, call.proc, (uintptr_t)remote, layout.size);
    call.action = FS_FETCH;
    fs_issue(&call, &block, source, result, &layout, remote, &layout);
}
