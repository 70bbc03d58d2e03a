/* The tables of predefined datatypes and operators. */
#include "tests/shim/elements.h"

#include "config.h"

#ifdef HAVE_MPI_EXT_H
#include <mpi-ext.h>
#endif

/* clang-format off */
#define FORM(type) ((type)0.5 > 0 ? REAL : (type)-1 > 0 ? UNSIGNED : SIGNED)
#define ONE(handle, family, type) {#handle, handle, family, sizeof(type), {{FORM(type), sizeof(type), 0}}}
#define PARTS(first, second) struct { first value; second index; }
#define TWO(handle, family, first, second) \
    {#handle, handle, family, sizeof(PARTS(first, second)), \
     {{FORM(first), sizeof(first), 0}, \
      {FORM(second), sizeof(second), sizeof(union { first a; second b; })}}}
#define SHORT(handle, form) {#handle, handle, FLOATING, 2, {{form, 2, 0}}}
#define SHORT_COMPLEX(handle) {#handle, handle, COMPLEX, 4, {{HALF, 2, 0}, {HALF, 2, 2}}}
/* clang-format on */

static int list_elements(struct element *list)
{
    MPI_Datatype f90_integer, f90_real, f90_complex;
    MPI_Type_create_f90_integer(15, &f90_integer);
    MPI_Type_create_f90_real(12, MPI_UNDEFINED, &f90_real);
    MPI_Type_create_f90_complex(5, MPI_UNDEFINED, &f90_complex);
    const struct element known[] = {
        ONE(MPI_SIGNED_CHAR, C_INTEGER, signed char),
        ONE(MPI_UNSIGNED_CHAR, C_INTEGER, unsigned char),
        ONE(MPI_SHORT, C_INTEGER, short),
        ONE(MPI_UNSIGNED_SHORT, C_INTEGER, unsigned short),
        ONE(MPI_INT, C_INTEGER, int),
        ONE(MPI_UNSIGNED, C_INTEGER, unsigned),
        ONE(MPI_LONG, C_INTEGER, long),
        ONE(MPI_UNSIGNED_LONG, C_INTEGER, unsigned long),
        ONE(MPI_LONG_LONG, C_INTEGER, long long),
        ONE(MPI_UNSIGNED_LONG_LONG, C_INTEGER, unsigned long long),
        ONE(MPI_INT8_T, C_INTEGER, int8_t),
        ONE(MPI_INT16_T, C_INTEGER, int16_t),
        ONE(MPI_INT32_T, C_INTEGER, int32_t),
        ONE(MPI_INT64_T, C_INTEGER, int64_t),
        ONE(MPI_UINT8_T, C_INTEGER, uint8_t),
        ONE(MPI_UINT16_T, C_INTEGER, uint16_t),
        ONE(MPI_UINT32_T, C_INTEGER, uint32_t),
        ONE(MPI_UINT64_T, C_INTEGER, uint64_t),
        ONE(MPI_AINT, OTHER_INTEGER, MPI_Aint),
        ONE(MPI_OFFSET, OTHER_INTEGER, MPI_Offset),
        ONE(MPI_COUNT, OTHER_INTEGER, MPI_Count),
        ONE(MPI_INTEGER, OTHER_INTEGER, MPI_Fint),
        ONE(MPI_INTEGER1, OTHER_INTEGER, int8_t),
        ONE(MPI_INTEGER2, OTHER_INTEGER, int16_t),
        ONE(MPI_INTEGER4, OTHER_INTEGER, int32_t),
        ONE(MPI_INTEGER8, OTHER_INTEGER, int64_t),
        ONE(f90_integer, OTHER_INTEGER, int64_t),
        ONE(MPI_FLOAT, FLOATING, float),
        ONE(MPI_DOUBLE, FLOATING, double),
        ONE(MPI_LONG_DOUBLE, FLOATING, long double),
        ONE(MPI_REAL, FLOATING, float),
        ONE(MPI_DOUBLE_PRECISION, FLOATING, double),
        ONE(MPI_REAL4, FLOATING, float),
        ONE(MPI_REAL8, FLOATING, double),
        ONE(f90_real, FLOATING, double),
        {"MPI_REAL16", MPI_REAL16, FLOATING, 16, {{QUAD, 16, 0}}},
        ONE(MPI_C_BOOL, LOGICAL, uint8_t),
        ONE(MPI_CXX_BOOL, LOGICAL, uint8_t),
        ONE(MPI_LOGICAL, LOGICAL, MPI_Fint),
        TWO(MPI_C_FLOAT_COMPLEX, COMPLEX, float, float),
        TWO(MPI_C_DOUBLE_COMPLEX, COMPLEX, double, double),
        TWO(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, long double, long double),
        TWO(MPI_CXX_FLOAT_COMPLEX, COMPLEX, float, float),
        TWO(MPI_CXX_DOUBLE_COMPLEX, COMPLEX, double, double),
        TWO(MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, long double, long double),
        TWO(MPI_COMPLEX, COMPLEX, float, float),
        TWO(MPI_DOUBLE_COMPLEX, COMPLEX, double, double),
        TWO(MPI_COMPLEX8, COMPLEX, float, float),
        TWO(MPI_COMPLEX16, COMPLEX, double, double),
        TWO(f90_complex, COMPLEX, float, float),
        {"MPI_COMPLEX32", MPI_COMPLEX32, COMPLEX, 32, {{QUAD, 16, 0}, {QUAD, 16, 16}}},
        ONE(MPI_BYTE, BYTE, uint8_t),
        ONE(MPI_CHAR, CHAR, char),
        ONE(MPI_WCHAR, TEXT, wchar_t),
        ONE(MPI_CHARACTER, TEXT, char),
        TWO(MPI_2INT, PAIR, int, int),
        TWO(MPI_SHORT_INT, PAIR, short, int),
        TWO(MPI_LONG_INT, PAIR, long, int),
        TWO(MPI_FLOAT_INT, PAIR, float, int),
        TWO(MPI_DOUBLE_INT, PAIR, double, int),
        TWO(MPI_LONG_DOUBLE_INT, PAIR, long double, int),
        TWO(MPI_2INTEGER, PAIR, MPI_Fint, MPI_Fint),
        TWO(MPI_2REAL, PAIR, float, float),
        TWO(MPI_2DOUBLE_PRECISION, PAIR, double, double),
#ifdef MPI_INTEGER16
        {"MPI_INTEGER16", MPI_INTEGER16, OTHER_INTEGER, 16, {{SIGNED, 16, 0}}},
#endif
#ifdef MPI_LOGICAL1
        ONE(MPI_LOGICAL1, LOGICAL, int8_t),
        ONE(MPI_LOGICAL2, LOGICAL, int16_t),
        ONE(MPI_LOGICAL4, LOGICAL, int32_t),
        ONE(MPI_LOGICAL8, LOGICAL, int64_t),
#endif
#ifdef MPI_LOGICAL16
        {"MPI_LOGICAL16", MPI_LOGICAL16, LOGICAL, 16, {{SIGNED, 16, 0}}},
#endif
#ifdef MPI_REAL2
        SHORT(MPI_REAL2, HALF),
#endif
#ifdef MPI_COMPLEX4
        SHORT_COMPLEX(MPI_COMPLEX4),
#endif
#ifdef MPIX_C_FLOAT16
        SHORT(MPIX_C_FLOAT16, HALF),
#endif
#ifdef MPIX_BFLOAT16
        SHORT(MPIX_BFLOAT16, BFLOAT),
#endif
#ifdef MPIX_SHORT_FLOAT
        SHORT(MPIX_SHORT_FLOAT, HALF),
        SHORT_COMPLEX(MPIX_C_SHORT_FLOAT_COMPLEX),
        SHORT_COMPLEX(MPIX_CXX_SHORT_FLOAT_COMPLEX),
#endif
    };
    int count = 0;
    /* A library declines an optional type with a null handle, or with a type of no size. */
    for (int i = 0; i < COUNT_OF(known); i++) {
        int size = 0;
        if (known[i].type != MPI_DATATYPE_NULL)
            MPI_Type_size(known[i].type, &size);
        if (size > 0)
            list[count++] = known[i];
    }
    return count;
}

const struct element *all_elements(int *count)
{
    static struct element list[96];
    static int listed;
    if (!listed)
        listed = list_elements(list);
    *count = listed;
    return list;
}

const struct element *element_of(MPI_Datatype type)
{
    int count, i = 0;
    const struct element *list = all_elements(&count);
    while (i < count && list[i].type != type)
        i++;
    EXPECT_TRUE(i < count);
    return &list[i];
}

MPI_Op operation_handle(enum operation op)
{
    const MPI_Op handles[OPERATIONS] = {MPI_REPLACE, MPI_NO_OP, MPI_SUM,    MPI_MAX,   MPI_MIN,
                                        MPI_PROD,    MPI_LAND,  MPI_LOR,    MPI_LXOR,  MPI_BAND,
                                        MPI_BOR,     MPI_BXOR,  MPI_MAXLOC, MPI_MINLOC};
    return handles[op];
}

bool element_takes(const struct element *element, enum operation op)
{
    enum {
        ARITHMETIC = 1 << SUM | 1 << PROD,
        ORDER = 1 << MAX | 1 << MIN,
        LOGIC = 1 << LAND | 1 << LOR | 1 << LXOR,
        BITS = 1 << BAND | 1 << BOR | 1 << BXOR,
    };
    /* The sums of bytes and of chars go beyond the standard, but programs rely on them. */
    static const int defined[] = {
        [C_INTEGER] = ARITHMETIC | ORDER | LOGIC | BITS,
        [OTHER_INTEGER] = ARITHMETIC | ORDER | BITS,
        [FLOATING] = ARITHMETIC | ORDER,
        [LOGICAL] = LOGIC,
        [COMPLEX] = ARITHMETIC,
        [BYTE] = BITS | 1 << SUM,
        [CHAR] = 1 << SUM,
        [PAIR] = 1 << MAXLOC | 1 << MINLOC,
    };
    return op == REPLACE || op == NO_OP || defined[element->family] >> op & 1;
}

bool element_swaps(const struct element *element)
{
    return element_takes(element, BAND) || element_takes(element, LAND);
}
