/* The two 16-bit floating formats, as bits: IEEE binary16 ("half") and bfloat16.
 *
 * Compilers differ on whether they have these types and on when they round them, so the conversions
 * are written out. Arithmetic is done in float. That has over twice their precision, so rounding a
 * sum or a product to float and then to 16 bits gives the same as rounding it once. */
#ifndef FARSIDE_STRIDED_SHORT_FLOAT_H
#define FARSIDE_STRIDED_SHORT_FLOAT_H

#include <stdint.h>

union fs_float_bits {
    float value;
    uint32_t bits;
};

/* A half's bits, and a float's without its sign. */
enum { FS_HALF_SIGN = 0x8000, FS_HALF_INFINITY = 0x7c00, FS_HALF_LEAST_NORMAL = 0x400 };
enum { FS_FLOAT_MAGNITUDE = 0x7fffffff, FS_FLOAT_INFINITY = 0x7f800000 };
/* A float has this many more bits of fraction than a half, and this much more bias. */
enum { FS_HALF_SHIFT = 13, FS_HALF_REBIAS = (127 - 15) << 23 };
/* Every NaN is rounded to one of these. Which operand's payload a float keeps depends on the order
 * in which the compiler happened to put them. */
enum { FS_HALF_NAN = 0x7e00, FS_BFLOAT16_NAN = 0x7fc0 };

/* Drops 1 to 31 low bits, rounding to nearest with ties to even. */
static inline uint32_t fs_round_off(uint32_t bits, uint32_t dropped)
{
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

static inline float fs_widen_HALF(uint16_t half)
{
    const uint32_t magnitude = half & (FS_HALF_SIGN - 1);
    union fs_float_bits wide = {.bits = magnitude << FS_HALF_SHIFT};
    if (magnitude >= FS_HALF_INFINITY)
        wide.bits |= FS_FLOAT_INFINITY;
    else if (magnitude >= FS_HALF_LEAST_NORMAL)
        wide.bits += FS_HALF_REBIAS;
    else
        wide.value = (float)magnitude * 0x1p-24F;
    wide.bits |= (uint32_t)(half & FS_HALF_SIGN) << 16;
    return wide.value;
}

static inline uint16_t fs_narrow_HALF(float value)
{
    const uint32_t bits = (union fs_float_bits){value}.bits, magnitude = bits & FS_FLOAT_MAGNITUDE;
    const uint32_t exponent = magnitude >> 23, leading_one = 1U << 23;
    if (magnitude > FS_FLOAT_INFINITY)
        return FS_HALF_NAN;
    uint32_t half = 0;
    if (exponent >= 127 - 14) /* a normal half; rounding may carry into its exponent */
        half = fs_round_off(magnitude - FS_HALF_REBIAS, FS_HALF_SHIFT);
    else if (exponent >= 127 - 25) /* a subnormal one, which counts units of 2 to the -24 */
        half = fs_round_off(leading_one | (magnitude & (leading_one - 1)), 126 - exponent);
    return (bits >> 16 & FS_HALF_SIGN) | (half < FS_HALF_INFINITY ? half : FS_HALF_INFINITY);
}

/* A bfloat16 is the upper half of a float. */
static inline float fs_widen_BFLOAT16(uint16_t upper)
{
    return (union fs_float_bits){.bits = (uint32_t)upper << 16}.value;
}

static inline uint16_t fs_narrow_BFLOAT16(float value)
{
    const uint32_t bits = (union fs_float_bits){value}.bits;
    return (bits & FS_FLOAT_MAGNITUDE) > FS_FLOAT_INFINITY ? FS_BFLOAT16_NAN
                                                           : fs_round_off(bits, 16);
}

#endif
