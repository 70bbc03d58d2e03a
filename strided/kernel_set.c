/* Every operator on every type. The build compiles this once for each instruction set, naming the
 * table FS_KERNEL_SET, and never lets the compiler contract a multiply and an add: a result must
 * not depend on which processor or path produced it. */
#include "strided/copy_rows.h"
#include "strided/short_float.h"

#ifndef FS_KERNEL_SET
#define FS_KERNEL_SET fs_kernels_portable
#endif

/* gcc 12 fuses products with a subtraction and an addition side by side, whatever the flags say. So
 * a complex product only adds, and takes its sign from where the compiler cannot look. */
static const volatile int minus_one = -1;

/* Defines a kernel that runs the statement on each element of `width` scalars, with `d` and `s`
 * pointing at it. `k` holds the first `operands` scalars of the operand. */
#define KERNEL(name, Scalar, width, operands, ...)                                      \
    static void name(const struct fs_rows *dst, const struct fs_rows *src, int64_t run, \
                     int64_t count, const void *operand)                                \
    {                                                                                   \
        typedef Scalar __attribute__((aligned(1), may_alias)) Unaligned;                \
        const int64_t elements = run / (int64_t)(sizeof(Scalar) * (width));             \
        const Scalar k[2] = {(operands) > 0 ? ((const Unaligned *)operand)[0] : 0,      \
                             (operands) > 1 ? ((const Unaligned *)operand)[1] : 0};     \
        const Scalar minus = (width) == 2 ? (Scalar)minus_one : 0;                      \
        (void)k, (void)minus;                                                           \
        if (elements == 1)                                                              \
            FOR_EACH_SHORT_ROW(ELEMENT(0, __VA_ARGS__));                                \
        else                                                                            \
            FOR_EACH_ROW(_Pragma("omp simd") for (int64_t i = 0; i < elements; i++)     \
                             ELEMENT(i *(width), __VA_ARGS__));                         \
    }

#define ELEMENT(at, ...)                                     \
    {                                                        \
        Unaligned *d = (Unaligned *)to + (at);               \
        const Unaligned *s = (const Unaligned *)from + (at); \
        __VA_ARGS__;                                         \
    }

#define ORDER_KERNELS(name, Type)                          \
    KERNEL(max_##name, Type, 1, 0, *d = *s > *d ? *s : *d) \
    KERNEL(min_##name, Type, 1, 0, *d = *s < *d ? *s : *d)

/* Signed types share the unsigned arithmetic, which wraps. 1U keeps promotion unsigned. */
#define INTEGER_KERNELS(bits, Signed, Unsigned)                     \
    ORDER_KERNELS(int##bits, Signed)                                \
    ORDER_KERNELS(uint##bits, Unsigned)                             \
    KERNEL(sum_##bits, Unsigned, 1, 0, *d += *s)                    \
    KERNEL(prod_##bits, Unsigned, 1, 0, *d = 1U * *d * *s)          \
    KERNEL(land_##bits, Unsigned, 1, 0, *d = (*d != 0) & (*s != 0)) \
    KERNEL(lor_##bits, Unsigned, 1, 0, *d = (*d != 0) | (*s != 0))  \
    KERNEL(lxor_##bits, Unsigned, 1, 0, *d = (*d != 0) ^ (*s != 0)) \
    KERNEL(band_##bits, Unsigned, 1, 0, *d &= *s)                   \
    KERNEL(bor_##bits, Unsigned, 1, 0, *d |= *s)                    \
    KERNEL(bxor_##bits, Unsigned, 1, 0, *d ^= *s)                   \
    KERNEL(swap_##bits, Unsigned, 1, 1, if (*d == k[0]) *d = *s)    \
    KERNEL(scale_##bits, Unsigned, 1, 1, *d = 1U * k[0] * *s)       \
    KERNEL(add_scaled_##bits, Unsigned, 1, 1, *d += 1U * k[0] * *s)

#define COMPLEX_PRODUCT(Type, a, assign)               \
    const Type re = a[0] * s[0] + minus * a[1] * s[1]; \
    const Type im = a[0] * s[1] + a[1] * s[0];         \
    d[0] assign re;                                    \
    d[1] assign im

#define REAL_KERNELS(name, Type)                                          \
    ORDER_KERNELS(name, Type)                                             \
    KERNEL(sum_##name, Type, 1, 0, *d += *s)                              \
    KERNEL(prod_##name, Type, 1, 0, *d *= *s)                             \
    KERNEL(scale_##name, Type, 1, 1, *d = k[0] * *s)                      \
    KERNEL(add_scaled_##name, Type, 1, 1, *d += k[0] * *s)                \
    KERNEL(prod_complex_##name, Type, 2, 0, COMPLEX_PRODUCT(Type, d, =))  \
    KERNEL(scale_complex_##name, Type, 2, 2, COMPLEX_PRODUCT(Type, k, =)) \
    KERNEL(add_scaled_complex_##name, Type, 2, 2, COMPLEX_PRODUCT(Type, k, +=))

/* ARMCI has no 16-bit type, so these need no scale. */
#define SHORT_FLOAT_KERNELS(name)                                                                \
    KERNEL(max_##name, uint16_t, 1, 0, *d = fs_widen_##name(*s) > fs_widen_##name(*d) ? *s : *d) \
    KERNEL(min_##name, uint16_t, 1, 0, *d = fs_widen_##name(*s) < fs_widen_##name(*d) ? *s : *d) \
    KERNEL(sum_##name, uint16_t, 1, 0,                                                           \
           *d = fs_narrow_##name(fs_widen_##name(*d) + fs_widen_##name(*s)))                     \
    KERNEL(prod_##name, uint16_t, 1, 0,                                                          \
           *d = fs_narrow_##name(fs_widen_##name(*d) * fs_widen_##name(*s)))

/* Each product is rounded to the element's own precision, as in the wider complex types. */
static inline float half_product(uint16_t a, uint16_t b)
{
    return fs_widen_HALF(fs_narrow_HALF(fs_widen_HALF(a) * fs_widen_HALF(b)));
}

KERNEL(prod_complex_HALF, uint16_t, 2, 0, {
    const float re = half_product(d[0], s[0]) - half_product(d[1], s[1]);
    const float im = half_product(d[0], s[1]) + half_product(d[1], s[0]);
    d[0] = fs_narrow_HALF(re);
    d[1] = fs_narrow_HALF(im);
})

/* Stores the source's two fields, and not the gap between them, if `wins` holds. */
#define PAIR_KERNEL(name, Value, Index, wins)                               \
    KERNEL(name, char, FS_PAIR_INDEX_AT(Value, Index) + sizeof(Index), 0, { \
        const size_t at = FS_PAIR_INDEX_AT(Value, Index);                   \
        struct {                                                            \
            Value value;                                                    \
            Index index;                                                    \
        } held, offered;                                                    \
        memcpy(&held.value, d, sizeof(Value));                              \
        memcpy(&held.index, d + at, sizeof(Index));                         \
        memcpy(&offered.value, s, sizeof(Value));                           \
        memcpy(&offered.index, s + at, sizeof(Index));                      \
        if (wins) {                                                         \
            memmove(d, s, sizeof(Value));                                   \
            memmove(d + at, s + at, sizeof(Index));                         \
        }                                                                   \
    })

#define WINS_TIE (offered.value == held.value && offered.index < held.index)
#define PAIR_KERNELS(name, Value, Index)                                             \
    PAIR_KERNEL(replace_##name, Value, Index, true)                                  \
    PAIR_KERNEL(maxloc_##name, Value, Index, offered.value > held.value || WINS_TIE) \
    PAIR_KERNEL(minloc_##name, Value, Index, offered.value < held.value || WINS_TIE)

FS_INTEGERS(INTEGER_KERNELS)
SHORT_FLOAT_KERNELS(HALF)
SHORT_FLOAT_KERNELS(BFLOAT16)
FS_REALS(REAL_KERNELS)
FS_PAIRS(PAIR_KERNELS)

static void no_op(const struct fs_rows *dst, const struct fs_rows *src, int64_t run, int64_t count,
                  const void *operand)
{
    (void)dst, (void)src, (void)run, (void)count, (void)operand;
}

/* clang-format off */
#define ANY_TYPE [FS_REPLACE] = copy_rows, [FS_NO_OP] = no_op

#define TRUTH(bits) ANY_TYPE, [FS_COMPARE_SWAP] = swap_##bits,                   \
    [FS_LAND] = land_##bits, [FS_LOR] = lor_##bits, [FS_LXOR] = lxor_##bits

#define ARITHMETIC(sum, name) [FS_SUM] = sum_##sum, [FS_PROD] = prod_##name,     \
    [FS_SCALE] = scale_##name, [FS_ADD_SCALED] = add_scaled_##name

#define ORDER(name) [FS_MAX] = max_##name, [FS_MIN] = min_##name

#define INTEGER(bits) TRUTH(bits), ARITHMETIC(bits, bits),                       \
    [FS_BAND] = band_##bits, [FS_BOR] = bor_##bits, [FS_BXOR] = bxor_##bits

#define INTEGER_ENTRIES(bits, Signed, Unsigned)                                  \
    [FS_INT##bits] = {INTEGER(bits), ORDER(int##bits)},                          \
    [FS_UINT##bits] = {INTEGER(bits), ORDER(uint##bits)},

#define REAL_ENTRIES(name, Type)                                                 \
    [FS_##name] = {ANY_TYPE, ARITHMETIC(name, name), ORDER(name)},               \
    [FS_COMPLEX_##name] = {ANY_TYPE, ARITHMETIC(name, complex_##name)},

#define PAIR_ENTRY(name, Value, Index)                                           \
    [FS_##name] = {[FS_REPLACE] = replace_##name, [FS_NO_OP] = no_op,            \
                   [FS_MAXLOC] = maxloc_##name, [FS_MINLOC] = minloc_##name},

fs_kernel_table FS_KERNEL_SET = {
    [FS_OPAQUE] = {ANY_TYPE},
    [FS_BOOL] = {TRUTH(8)},
    [FS_LOGICAL] = {TRUTH(32)},
    FS_INTEGERS(INTEGER_ENTRIES)
    [FS_HALF] = {ANY_TYPE, [FS_SUM] = sum_HALF, [FS_PROD] = prod_HALF, ORDER(HALF)},
    [FS_COMPLEX_HALF] = {ANY_TYPE, [FS_SUM] = sum_HALF, [FS_PROD] = prod_complex_HALF},
    [FS_BFLOAT16] = {ANY_TYPE, [FS_SUM] = sum_BFLOAT16, [FS_PROD] = prod_BFLOAT16, ORDER(BFLOAT16)},
    FS_REALS(REAL_ENTRIES)
    FS_PAIRS(PAIR_ENTRY)
};
/* clang-format on */
