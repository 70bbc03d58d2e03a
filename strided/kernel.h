/* Kernels move or combine rows of elements. They assume no alignment. */
#ifndef FARSIDE_STRIDED_KERNEL_H
#define FARSIDE_STRIDED_KERNEL_H

#include "strided/element.h"
#include "strided/layout.h"

/* Row i starts at index[i] if there is an index, and otherwise at i * stride, from `at`. */
struct fs_rows {
    char *at;
    int64_t stride;
    const fs_offset *index;
};

static inline char *fs_row(const struct fs_rows *rows, int64_t i)
{
    return fs_at(rows->at, rows->index ? rows->index[i] : i * rows->stride);
}

/* Applies `count` rows of `run` bytes in order, so rows of `dst` may repeat. */
typedef void fs_kernel(const struct fs_rows *dst, const struct fs_rows *src, int64_t run,
                       int64_t count, const void *operand);

/* A null entry is an operator that the type does not have. */
typedef fs_kernel *const fs_kernel_table[FS_ELEMENTS][FS_OPS];

/* Ascending: a processor that has one has those before it. */
enum fs_isa { FS_ISA_PORTABLE, FS_ISA_AVX2, FS_ISA_AVX512 };

extern fs_kernel_table fs_kernels_portable, fs_kernels_avx2, fs_kernels_avx512;
extern fs_kernel_table *fs_kernels;
/* Whether the copy kernel slows rows that collide in the cache; copy_rows.h says why. */
extern bool fs_paces_rows;

enum fs_isa fs_isa_best(void);
/* The portable kernels serve until this is called, with at most fs_isa_best(). All sets give the
 * same bits. */
void fs_kernels_select(enum fs_isa isa);

static inline fs_kernel *fs_kernel_for(enum fs_element element, enum fs_op op)
{
    return (*fs_kernels)[element][op];
}

/* One run. A word is stored once, because its reader may be watching it and change it straight
 * back. */
static inline void fs_copy_run(void *to, const void *from, int64_t bytes)
{
    if (bytes == 8)
        memmove(to, from, 8);
    else if (bytes == 4)
        memmove(to, from, 4);
    else
        memmove(to, from, bytes);
}

static inline fs_kernel *fs_kernel_copy(void) { return fs_kernel_for(FS_OPAQUE, FS_REPLACE); }

#endif
