/* The copy kernel; part of kernel_set.c. A call to memcpy costs more than a short row, so each
 * class of length gets its own loop of fixed-size moves. */
#ifndef FARSIDE_STRIDED_COPY_ROWS_H
#define FARSIDE_STRIDED_COPY_ROWS_H

#include "strided/kernel.h"

#include <string.h>

#if defined __AVX512F__
enum { VECTOR = 64 };
#elif defined __AVX2__
enum { VECTOR = 32 };
#else
enum { VECTOR = 16 };
#endif
enum { BLOCK = 64, LONGEST_INLINE_ROW = 512 };

typedef char vector __attribute__((vector_size(VECTOR), aligned(1), may_alias));

/* Runs the statement for each row, with `to` and `from` set. The descriptors are copied because
 * stores through `to` could otherwise alias them. */
#define FOR_EACH_ROW(...)                                      \
    do {                                                       \
        const struct fs_rows dst_rows = *dst, src_rows = *src; \
        for (int64_t row = 0; row < count; row++) {            \
            char *to = fs_row(&dst_rows, row);                 \
            const char *from = fs_row(&src_rows, row);         \
            __VA_ARGS__;                                       \
        }                                                      \
    } while (0)

/* Rows a large power of two apart share a few cache sets. If the processor has more short ones in
 * flight than a set holds, they evict each other before they are used, which doubles the time. */
static inline bool rows_collide(const struct fs_rows *dst, const struct fs_rows *src, int64_t run,
                                int64_t count)
{
    enum { MANY_ROWS = 16, SET_PERIOD = 2048 };
    return count > MANY_ROWS && run <= 2 * BLOCK && !dst->index && !src->index &&
           (dst->stride % SET_PERIOD == 0 || src->stride % SET_PERIOD == 0) && fs_paces_rows;
}

/* The same for rows of a few instructions. Where they collide, no-ops pad each row, so that the
 * processor's out-of-order window holds only a few rows at once. A prefetch into the second-level
 * cache keeps more misses in flight than that window would. FARSIDE_ROW_PACING=off ends both. */
#define FOR_EACH_SHORT_ROW(...)                                                 \
    do {                                                                        \
        if (rows_collide(dst, src, run, count)) {                               \
            const struct fs_rows to_rows = *dst, from_rows = *src;              \
            for (int64_t row = 0; row < count; row++) {                         \
                char *to = fs_at(to_rows.at, row * to_rows.stride);             \
                const char *from = fs_at(from_rows.at, row * from_rows.stride); \
                __builtin_prefetch(fs_at(to, 8 * to_rows.stride), 0, 2);        \
                __VA_ARGS__;                                                    \
                __asm__ volatile(".rept 40\nnop\n.endr");                       \
            }                                                                   \
        } else {                                                                \
            FOR_EACH_ROW(__VA_ARGS__);                                          \
        }                                                                       \
    } while (0)

/* A row of `size` to twice `size` bytes is its first and its last `size` bytes. */
static inline void copy_ends(char *to, const char *from, int64_t run, int size)
{
    char head[BLOCK / 2], tail[BLOCK / 2];
    memcpy(head, from, size);
    memcpy(tail, from + run - size, size);
    memcpy(to, head, size);
    memcpy(to + run - size, tail, size);
}

static inline void copy_block(char *to, const char *from)
{
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK / VECTOR; i++)
        ((vector *)to)[i] = ((const vector *)from)[i];
}

static inline void copy_blocks(char *to, const char *from, int64_t run)
{
    for (int64_t done = 0; done < run - BLOCK; done += BLOCK)
        copy_block(to + done, from + done);
    copy_block(to + run - BLOCK, from + run - BLOCK);
}

static void copy_rows(const struct fs_rows *dst, const struct fs_rows *src, int64_t run,
                      int64_t count, const void *operand)
{
    (void)operand;
    /* A lone row may overlap its source, which copy_blocks does not allow for. */
    const int64_t longest_inline = count == 1 ? BLOCK - 1 : LONGEST_INLINE_ROW;
    if (run == 8)
        FOR_EACH_SHORT_ROW(memmove(to, from, 8));
    else if (run == 4)
        FOR_EACH_SHORT_ROW(memmove(to, from, 4));
    else if (run > longest_inline || run < 4)
        FOR_EACH_ROW(memmove(to, from, run));
    else if (run >= BLOCK)
        FOR_EACH_SHORT_ROW(copy_blocks(to, from, run));
    else if (run > 32)
        FOR_EACH_SHORT_ROW(copy_ends(to, from, run, 32));
    else if (run > 16)
        FOR_EACH_SHORT_ROW(copy_ends(to, from, run, 16));
    else if (run > 8)
        FOR_EACH_SHORT_ROW(copy_ends(to, from, run, 8));
    else
        FOR_EACH_SHORT_ROW(copy_ends(to, from, run, 4));
}

#endif
