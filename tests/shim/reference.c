/* The operators, one element at a time and by way of the widest types. */
#include "tests/harness/short_float.h"
#include "tests/shim/elements.h"

/* Fortran's REAL*16 is IEEE binary128, which x86's long double is not. */
#ifdef __SIZEOF_FLOAT128__
typedef __float128 quad;
#else
typedef long double quad;
#endif

/* Values are copied through this, so that they may lie at any address. */
union number {
    __uint128_t bits; /* narrower integers are its low bytes: the tests assume little-endian */
    float narrow;
    double wide;
    long double extended;
    quad widest;
};

/* Of a 16-bit float; 0 for anything else. */
static int fraction_bits(struct scalar part)
{
    return part.form == HALF ? 10 : part.form == BFLOAT ? 7 : 0;
}

static __uint128_t load_bits(struct scalar part, const char *element)
{
    __uint128_t bits = 0, sign = (__uint128_t)1 << (8 * part.size - 1);
    memcpy(&bits, element + part.offset, part.size);
    return part.form == SIGNED ? (bits ^ sign) - sign : bits;
}

static long double load(struct scalar part, const char *element)
{
    if (part.form == SIGNED)
        return (long double)(__int128_t)load_bits(part, element);
    if (part.form == UNSIGNED)
        return (long double)load_bits(part, element);
    if (fraction_bits(part))
        return short_float_value(fraction_bits(part), (uint16_t)load_bits(part, element));
    union number number;
    memcpy(&number, element + part.offset, part.size);
    if (part.form == QUAD)
        return (long double)number.widest;
    return part.size == 4 ? number.narrow : part.size == 8 ? number.wide : number.extended;
}

static void store(struct scalar part, char *element, long double value)
{
    union number number = {.widest = 0};
    if (part.form == SIGNED || part.form == UNSIGNED)
        number.bits = (__uint128_t)(__int128_t)value;
    else if (fraction_bits(part))
        number.bits = short_float_nearest(fraction_bits(part), (double)value);
    else if (part.form == QUAD)
        number.widest = value;
    else if (part.size == 4)
        number.narrow = (float)value;
    else if (part.size == 8)
        number.wide = (double)value;
    else
        number.extended = value;
    memcpy(element + part.offset, &number, part.size);
}

static int part_count(const struct element *element) { return element->parts[1].size ? 2 : 1; }

static void fill_part(enum family family, struct scalar part, enum operation op, char *element,
                      uint64_t *state)
{
    if (family == LOGICAL)
        store(part, element, test_between(state, 0, 1));
    else if (family == PAIR) /* few values, so that ties are common */
        store(part, element, test_between(state, -2, 2));
    else if (fraction_bits(part))
        store(part, element, test_between(state, -11, 11) / 4.0L);
    else if (part.form == REAL || part.form == QUAD)
        store(part, element, test_between(state, -400, 400) / 8.0L);
    else if (part.form == SIGNED && (op == SUM || op == PROD))
        store(part, element,
              test_between(state, -11, 11) * (long double)(1L << 4 * (part.size - 1)));
    else if (test_between(state, 0, 3) == 0)
        store(part, element, 0);
}

void element_fill(const struct element *element, enum operation op, void *values, long count,
                  uint64_t *state)
{
    char *bytes = values;
    for (long i = 0; i < count * element->extent; i++)
        bytes[i] = (char)test_random(state);
    for (long i = 0; i < count; i++)
        for (int p = 0; p < part_count(element); p++)
            fill_part(element->family, element->parts[p], op, bytes + i * element->extent, state);
}

static __uint128_t combine_bits(enum operation op, __uint128_t a, __uint128_t b)
{
    const __uint128_t results[OPERATIONS] = {
        [SUM] = a + b,     [PROD] = a * b, [LAND] = a && b, [LOR] = a || b,
        [LXOR] = !a != !b, [BAND] = a & b, [BOR] = a | b,   [BXOR] = a ^ b,
    };
    return results[op];
}

/* For the operators whose result is one of the operands. */
static bool origin_wins(const struct element *element, enum operation op, const char *target,
                        const char *origin)
{
    if (op == REPLACE || op == NO_OP)
        return op == REPLACE;
    long double old = load(element->parts[0], target), new = load(element->parts[0], origin);
    if (old == new && element->family == PAIR)
        return load(element->parts[1], origin) < load(element->parts[1], target);
    return op == MAX || op == MAXLOC ? new > old : new < old;
}

void element_apply(const struct element *element, enum operation op, void *target,
                   const void *origin)
{
    const struct scalar *parts = element->parts;
    if (op == REPLACE || op == NO_OP || op == MAX || op == MIN || element->family == PAIR) {
        if (origin_wins(element, op, target, origin))
            for (int p = 0; p < part_count(element); p++)
                memcpy((char *)target + parts[p].offset, (const char *)origin + parts[p].offset,
                       parts[p].size);
    } else if (element->family == COMPLEX) {
        long double a = load(parts[0], target), b = load(parts[1], target);
        long double c = load(parts[0], origin), d = load(parts[1], origin);
        store(parts[0], target, op == SUM ? a + c : a * c - b * d);
        store(parts[1], target, op == SUM ? b + d : a * d + b * c);
    } else if (element->family == FLOATING) {
        long double a = load(parts[0], target), b = load(parts[0], origin);
        store(parts[0], target, op == SUM ? a + b : a * b);
    } else {
        __uint128_t bits =
            combine_bits(op, load_bits(parts[0], target), load_bits(parts[0], origin));
        memcpy(target, &bits, parts[0].size);
    }
}

/* Reals are compared by value, since a long double has padding of its own; the rest by byte. */
static bool same(const struct element *element, const char *actual, const char *expected)
{
    char rest[32];
    memcpy(rest, actual, element->extent);
    for (int p = 0; p < part_count(element); p++) {
        struct scalar part = element->parts[p];
        if (part.form == SIGNED || part.form == UNSIGNED)
            continue;
        if (load(part, actual) != load(part, expected))
            return false;
        memcpy(rest + part.offset, expected + part.offset, part.size);
    }
    return memcmp(rest, expected, element->extent) == 0;
}

long element_mismatch(const struct element *element, const void *actual, const void *expected,
                      long count)
{
    if (memcmp(actual, expected, count * element->extent) == 0)
        return -1;
    for (long i = 0, byte = 0; i < count; i++, byte += element->extent)
        if (!same(element, (const char *)actual + byte, (const char *)expected + byte))
            return i;
    return -1;
}
