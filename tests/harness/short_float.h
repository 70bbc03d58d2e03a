/* The reference for 16-bit floats: values from the formats' definition, and rounding by search.
 * A format is known by its bits of fraction, which are 10 in binary16 and 7 in bfloat16. */
#ifndef FARSIDE_TESTS_SHORT_FLOAT_H
#define FARSIDE_TESTS_SHORT_FLOAT_H

#include <math.h>
#include <stdint.h>

enum { SHORT_FLOAT_SIGN = 0x8000 };

static inline int short_float_infinity(int fraction) { return SHORT_FLOAT_SIGN - (1 << fraction); }

/* Takes infinity for the next power of two, which is what decides an overflow. */
static inline double short_float_magnitude(int fraction, int bits)
{
    const int one = 1 << fraction, exponent = bits / one, bias = (1 << (14 - fraction)) - 1;
    return exponent ? ldexp(one + bits % one, exponent - bias - fraction)
                    : ldexp(bits, 1 - bias - fraction);
}

static inline double short_float_value(int fraction, uint16_t bits)
{
    const int rest = bits % SHORT_FLOAT_SIGN, infinity = short_float_infinity(fraction);
    if (rest > infinity)
        return NAN;
    const double magnitude = rest == infinity ? INFINITY : short_float_magnitude(fraction, rest);
    return bits & SHORT_FLOAT_SIGN ? -magnitude : magnitude;
}

/* Ties go to the even pattern, and every NaN to the plain quiet one. */
static inline uint16_t short_float_nearest(int fraction, double value)
{
    int below = 0, above = short_float_infinity(fraction);
    if (isnan(value))
        return above | 1 << (fraction - 1);
    const double magnitude = fabs(value);
    while (above - below > 1) {
        const int middle = (below + above) / 2;
        *(short_float_magnitude(fraction, middle) <= magnitude ? &below : &above) = middle;
    }
    const double tie =
        (short_float_magnitude(fraction, below) + short_float_magnitude(fraction, above)) / 2;
    const int nearest = magnitude < tie || (magnitude == tie && below % 2 == 0) ? below : above;
    return nearest | (signbit(value) ? SHORT_FLOAT_SIGN : 0);
}

#endif
