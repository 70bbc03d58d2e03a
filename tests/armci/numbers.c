/* Reads and writes numbers of ARMCI's types. */
#include "tests/armci/numbers.h"

static const struct {
    int part, parts;
    bool floating;
    int bits; /* of the values that numbers_fill picks; the wide types need their upper half */
} traits[TYPES] = {
    [ARMCI_ACC_INT] = {sizeof(int), 1, false, 16},  [ARMCI_ACC_LNG] = {sizeof(long), 1, false, 40},
    [ARMCI_ACC_FLT] = {sizeof(float), 1, true, 10}, [ARMCI_ACC_DBL] = {sizeof(double), 1, true, 36},
    [ARMCI_ACC_CPL] = {sizeof(float), 2, true, 10}, [ARMCI_ACC_DCP] = {sizeof(double), 2, true, 36},
};

int part_bytes(int type) { return traits[type].part; }
int element_bytes(int type) { return traits[type].part * traits[type].parts; }

static long load_part(int type, const char *where)
{
    union {
        int i;
        long l;
        float f;
        double d;
    } part;
    if (traits[type].part == sizeof(int)) {
        memcpy(&part, where, sizeof(int));
        return traits[type].floating ? (long)part.f : part.i;
    }
    memcpy(&part, where, sizeof(long));
    return traits[type].floating ? (long)part.d : part.l;
}

static void store_part(int type, char *where, long value)
{
    bool floating = traits[type].floating;
    if (traits[type].part == sizeof(int))
        memcpy(where, floating ? (void *)&(float){(float)value} : &(int){(int)value}, sizeof(int));
    else
        memcpy(where, floating ? (void *)&(double){(double)value} : &value, sizeof(long));
}

static struct number number_load(int type, const char *where)
{
    bool pair = traits[type].parts == 2;
    return (struct number){load_part(type, where),
                           pair ? load_part(type, where + part_bytes(type)) : 0};
}

void number_store(int type, void *where, struct number value)
{
    store_part(type, where, value.real);
    if (traits[type].parts == 2)
        store_part(type, (char *)where + part_bytes(type), value.imaginary);
}

void numbers_fill(int type, void *buffer, size_t bytes, uint64_t seed)
{
    size_t part = (size_t)part_bytes(type);
    long range = 1L << traits[type].bits;
    memset(buffer, 0, bytes);
    for (size_t at = 0; at + part <= bytes; at += part)
        store_part(type, (char *)buffer + at, (long)(test_random(&seed) & (range - 1)) - range / 2);
}

void numbers_accumulate(int type, struct number scale, const char *from, char *to, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += (size_t)element_bytes(type)) {
        struct number term = number_load(type, from + at), sum = number_load(type, to + at);
        sum.real += scale.real * term.real - scale.imaginary * term.imaginary;
        sum.imaginary += scale.real * term.imaginary + scale.imaginary * term.real;
        number_store(type, to + at, sum);
    }
}
