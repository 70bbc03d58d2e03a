/* Integers are widened to 128 bits. Reals are widened to quadruple precision and rounded to their
 * own after each step, so a kernel that fused a multiply and an add would differ. */
#include "tests/unit/arithmetic.h"

#include "tests/harness/short_float.h"
#include "tests/unit/unit.h"

#include <string.h>

enum kind { BYTES, TRUTH, SIGNED, UNSIGNED, REAL, COMPLEX, PAIR };

/* A complex number or a pair has two parts, the second at `second_at`. */
static const struct description {
    const char *name;
    enum kind kind;
    int size;
    enum fs_element first, second;
    int second_at;
} table[FS_ELEMENTS] = {
#define SIMPLE(name, kind, size) [FS_##name] = {#name, kind, size, FS_##name, FS_OPAQUE, 0}
#define TWO(name, kind, first, second, at, size) \
    [FS_##name] = {#name, kind, size, FS_##first, FS_##second, at}
    SIMPLE(OPAQUE, BYTES, 1),
    SIMPLE(BOOL, TRUTH, 1),
    SIMPLE(LOGICAL, TRUTH, 4),
    SIMPLE(INT8, SIGNED, 1),
    SIMPLE(INT16, SIGNED, 2),
    SIMPLE(INT32, SIGNED, 4),
    SIMPLE(INT64, SIGNED, 8),
    SIMPLE(INT128, SIGNED, 16),
    SIMPLE(UINT8, UNSIGNED, 1),
    SIMPLE(UINT16, UNSIGNED, 2),
    SIMPLE(UINT32, UNSIGNED, 4),
    SIMPLE(UINT64, UNSIGNED, 8),
    SIMPLE(UINT128, UNSIGNED, 16),
    SIMPLE(HALF, REAL, 2),
    SIMPLE(BFLOAT16, REAL, 2),
    SIMPLE(FLOAT, REAL, 4),
    SIMPLE(DOUBLE, REAL, 8),
    SIMPLE(LONG_DOUBLE, REAL, 16),
    SIMPLE(QUAD, REAL, 16),
    TWO(COMPLEX_HALF, COMPLEX, HALF, HALF, 2, 4),
    TWO(COMPLEX_FLOAT, COMPLEX, FLOAT, FLOAT, 4, 8),
    TWO(COMPLEX_DOUBLE, COMPLEX, DOUBLE, DOUBLE, 8, 16),
    TWO(COMPLEX_LONG_DOUBLE, COMPLEX, LONG_DOUBLE, LONG_DOUBLE, 16, 32),
    TWO(COMPLEX_QUAD, COMPLEX, QUAD, QUAD, 16, 32),
    TWO(SHORT_INT, PAIR, INT16, INT32, 4, 8),
    TWO(INT_INT, PAIR, INT32, INT32, 4, 8),
    TWO(LONG_LONG, PAIR, INT64, INT64, 8, 16),
    TWO(LONG_INT, PAIR, INT64, INT32, 8, 12),
    TWO(FLOAT_INT, PAIR, FLOAT, INT32, 4, 8),
    TWO(DOUBLE_INT, PAIR, DOUBLE, INT32, 8, 12),
    TWO(LONG_DOUBLE_INT, PAIR, LONG_DOUBLE, INT32, 16, 20),
    TWO(FLOAT_FLOAT, PAIR, FLOAT, FLOAT, 4, 8),
    TWO(DOUBLE_DOUBLE, PAIR, DOUBLE, DOUBLE, 8, 16),
    TWO(QUAD_QUAD, PAIR, QUAD, QUAD, 16, 32),
};

const char *element_name(enum fs_element element) { return table[element].name; }
int element_size(enum fs_element element) { return table[element].size; }

static bool is_short(enum fs_element element)
{
    return element == FS_HALF || element == FS_BFLOAT16;
}

bool is_defined(enum fs_element element, enum fs_op op)
{
    const enum kind kind = table[element].kind;
    const bool integer = kind == SIGNED || kind == UNSIGNED;
    switch (op) {
    case FS_REPLACE:
    case FS_NO_OP:
        return true;
    case FS_MAX:
    case FS_MIN:
        return integer || kind == REAL;
    case FS_LAND:
    case FS_LOR:
    case FS_LXOR:
    case FS_COMPARE_SWAP:
        return integer || kind == TRUTH;
    case FS_BAND:
    case FS_BOR:
    case FS_BXOR:
        return integer;
    case FS_MAXLOC:
    case FS_MINLOC:
        return kind == PAIR;
    case FS_SCALE:
    case FS_ADD_SCALED:
        return integer || ((kind == REAL || kind == COMPLEX) && !is_short(table[element].first));
    default:
        return integer || kind == REAL || kind == COMPLEX;
    }
}

/* Little-endian, like every platform that Farside builds on. */
static __uint128_t load_integer(enum fs_element element, const char *at)
{
    const int size = table[element].size;
    __uint128_t value = table[element].kind == SIGNED && (at[size - 1] & 0x80) ? -1 : 0;
    memcpy(&value, at, size);
    return value;
}

union real {
    uint16_t bits;
    float single;
    double twice;
    long double extended;
    fs_quad quad;
};

static int fraction_bits(enum fs_element element) { return element == FS_HALF ? 10 : 7; }

/* Also for the integers of pairs, which a quad holds exactly. */
static fs_quad load(enum fs_element element, const char *at)
{
    union real value;
    memcpy(&value, at, table[element].size);
    if (table[element].kind != REAL)
        return (fs_quad)(int64_t)load_integer(element, at);
    if (is_short(element))
        return short_float_value(fraction_bits(element), value.bits);
    if (element == FS_FLOAT || element == FS_DOUBLE)
        return element == FS_FLOAT ? value.single : value.twice;
    return element == FS_QUAD ? value.quad : (fs_quad)value.extended;
}

/* The x87 format leaves six bytes of a long double alone. */
static void store(enum fs_element element, char *at, fs_quad wide)
{
    union real value = {.quad = wide};
    if (is_short(element)) /* a double has more than twice the digits, so it rounds harmlessly */
        value.bits = short_float_nearest(fraction_bits(element), (double)wide);
    else if (element == FS_FLOAT)
        value.single = (float)wide;
    else if (element == FS_DOUBLE)
        value.twice = (double)wide;
    else if (element == FS_LONG_DOUBLE)
        value.extended = (long double)wide;
    memcpy(at, &value,
           element == FS_LONG_DOUBLE && __LDBL_MANT_DIG__ == 64 ? 10 : table[element].size);
}

static fs_quad product(enum fs_element element, fs_quad a, fs_quad b)
{
    char rounded[sizeof(union real)] = {0};
    store(element, rounded, a * b);
    return load(element, rounded);
}

static void part_random(enum fs_element element, char *at)
{
    const int size = table[element].size;
    const __int128_t small = between(-1, 2);
    memset(at, 0, size);
    if (table[element].kind == REAL)
        store(element, at, one_in(2) ? (int)small : (double)(int64_t)random_bits() / 0x1p59);
    else if (table[element].kind == TRUTH)
        *at = (char)between(0, 1);
    else if (one_in(2))
        memcpy(at, &small, size);
    else if (one_in(4))
        at[between(0, size - 1)] = (char)0x80;
    else
        randomise(at, size);
}

void element_random(enum fs_element element, char *at)
{
    const struct description *type = &table[element];
    randomise(at, type->size);
    part_random(type->first, at);
    if (type->second_at)
        part_random(type->second, at + type->second_at);
}

static __uint128_t combine_integers(enum fs_op op, bool is_signed, __uint128_t d, __uint128_t s,
                                    __uint128_t k)
{
    const bool less = is_signed ? (__int128_t)s < (__int128_t)d : s < d;
    const __uint128_t results[FS_OPS] = {
        [FS_SUM] = d + s,
        [FS_PROD] = d * s,
        [FS_MAX] = less ? d : s,
        [FS_MIN] = less ? s : d,
        [FS_LAND] = d && s,
        [FS_LOR] = d || s,
        [FS_LXOR] = !d != !s,
        [FS_BAND] = d & s,
        [FS_BOR] = d | s,
        [FS_BXOR] = d ^ s,
        [FS_SCALE] = k * s,
        [FS_ADD_SCALED] = d + k * s,
        [FS_COMPARE_SWAP] = d == k ? s : d,
    };
    return results[op];
}

static fs_quad combine_reals(enum fs_element element, enum fs_op op, fs_quad d, fs_quad s,
                             fs_quad k)
{
    if (op == FS_SUM || op == FS_ADD_SCALED)
        return d + (op == FS_SUM ? s : product(element, k, s));
    return (op == FS_PROD ? d : k) * s;
}

static void combine_complex(enum fs_element part, enum fs_op op, char *dst, const char *src,
                            const char *operand)
{
    const int size = table[part].size;
    char term[FS_LARGEST_ELEMENT];
    memcpy(term, op == FS_SUM ? src : dst, 2 * size);
    if (op != FS_SUM) {
        const char *factor = op == FS_PROD ? dst : operand;
        const fs_quad a = load(part, factor), b = load(part, factor + size);
        const fs_quad c = load(part, src), d = load(part, src + size);
        store(part, term, product(part, a, c) - product(part, b, d));
        store(part, term + size, product(part, a, d) + product(part, b, c));
    }
    for (int at = 0; at <= size; at += size) {
        const fs_quad value = load(part, term + at);
        store(part, dst + at,
              op == FS_PROD || op == FS_SCALE ? value : load(part, dst + at) + value);
    }
}

static void combine_pairs(const struct description *type, enum fs_op op, char *dst, const char *src)
{
    const int at = type->second_at;
    const fs_quad held = load(type->first, dst), offered = load(type->first, src);
    const bool earlier = load(type->second, src + at) < load(type->second, dst + at);
    const bool better = op == FS_MAXLOC ? offered > held : offered < held;
    if (op == FS_REPLACE || (offered == held ? earlier : better)) {
        memcpy(dst, src, table[type->first].size);
        memcpy(dst + at, src + at, table[type->second].size);
    }
}

void element_apply(enum fs_element element, enum fs_op op, char *dst, const char *src,
                   const char *operand)
{
    const struct description *type = &table[element];
    if (op == FS_NO_OP)
        return;
    if (type->kind == PAIR) {
        combine_pairs(type, op, dst, src);
    } else if (op == FS_REPLACE) {
        memcpy(dst, src, type->size);
    } else if (type->kind == COMPLEX) {
        combine_complex(type->first, op, dst, src, operand);
    } else if (type->kind == REAL && (op == FS_MAX || op == FS_MIN)) {
        const fs_quad held = load(element, dst), offered = load(element, src);
        if (op == FS_MAX ? offered > held : offered < held) /* a NaN stays, with its payload */
            store(element, dst, offered);
    } else if (type->kind == REAL) {
        store(element, dst,
              combine_reals(element, op, load(element, dst), load(element, src),
                            load(element, operand)));
    } else {
        const __uint128_t result =
            combine_integers(op, type->kind == SIGNED, load_integer(element, dst),
                             load_integer(element, src), load_integer(element, operand));
        memcpy(dst, &result, type->size);
    }
}
