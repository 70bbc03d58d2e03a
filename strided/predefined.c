/* The table from MPI's predefined types and operators to the kernels' own. */
#include "strided/predefined.h"

#include <limits.h>
#include <string.h>

/* The size of a Fortran type depends on the compiler, so a type's kind and size give its element.
 */
enum kind { UNKNOWN, SIGNED, UNSIGNED, TRUTH, REAL, COMPLEX, INTEGER_PAIR, REAL_PAIR };

struct named_kind {
    MPI_Datatype type;
    enum kind kind;
};

static enum kind kind_of(MPI_Datatype type)
{
    /* clang-format off */
    const struct named_kind table[] = {
        {MPI_CHAR, CHAR_MIN < 0 ? SIGNED : UNSIGNED}, {MPI_SIGNED_CHAR, SIGNED},
        {MPI_SHORT, SIGNED}, {MPI_INT, SIGNED}, {MPI_LONG, SIGNED}, {MPI_LONG_LONG, SIGNED},
        {MPI_INT8_T, SIGNED}, {MPI_INT16_T, SIGNED}, {MPI_INT32_T, SIGNED}, {MPI_INT64_T, SIGNED},
        {MPI_AINT, SIGNED}, {MPI_OFFSET, SIGNED}, {MPI_COUNT, SIGNED}, {MPI_WCHAR, SIGNED},
        {MPI_CHARACTER, SIGNED}, {MPI_INTEGER, SIGNED},
        {MPI_BYTE, UNSIGNED}, {MPI_UNSIGNED_CHAR, UNSIGNED}, {MPI_UNSIGNED_SHORT, UNSIGNED},
        {MPI_UNSIGNED, UNSIGNED}, {MPI_UNSIGNED_LONG, UNSIGNED}, {MPI_UNSIGNED_LONG_LONG, UNSIGNED},
        {MPI_UINT8_T, UNSIGNED}, {MPI_UINT16_T, UNSIGNED}, {MPI_UINT32_T, UNSIGNED},
        {MPI_UINT64_T, UNSIGNED},
        {MPI_C_BOOL, TRUTH}, {MPI_CXX_BOOL, TRUTH}, {MPI_LOGICAL, TRUTH},
        {MPI_FLOAT, REAL}, {MPI_DOUBLE, REAL}, {MPI_REAL, REAL}, {MPI_DOUBLE_PRECISION, REAL},
        {MPI_C_COMPLEX, COMPLEX}, {MPI_C_FLOAT_COMPLEX, COMPLEX}, {MPI_C_DOUBLE_COMPLEX, COMPLEX},
        {MPI_CXX_FLOAT_COMPLEX, COMPLEX}, {MPI_CXX_DOUBLE_COMPLEX, COMPLEX}, {MPI_COMPLEX, COMPLEX},
        {MPI_DOUBLE_COMPLEX, COMPLEX},
        {MPI_2INTEGER, INTEGER_PAIR}, {MPI_2REAL, REAL_PAIR}, {MPI_2DOUBLE_PRECISION, REAL_PAIR},
#if defined(MPI_INTEGER1) && defined(MPI_INTEGER2) && defined(MPI_INTEGER4) && defined(MPI_INTEGER8)
        {MPI_INTEGER1, SIGNED}, {MPI_INTEGER2, SIGNED}, {MPI_INTEGER4, SIGNED},
        {MPI_INTEGER8, SIGNED},
#endif
#if defined(MPI_COMPLEX8) && defined(MPI_COMPLEX16)
        {MPI_REAL4, REAL}, {MPI_REAL8, REAL}, {MPI_COMPLEX8, COMPLEX}, {MPI_COMPLEX16, COMPLEX},
#endif
#ifdef MPIX_C_FLOAT16
        {MPIX_C_FLOAT16, REAL}, /* which has no name in MPICH 4.0 */
#endif
    };
    /* clang-format on */
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (table[i].type == type)
            return table[i].kind;
    return UNKNOWN;
}

/* The other optional types differ among the libraries of one ABI, and a header may lack any of
 * them. So they are known by the start of their names. */
static enum kind optional_kind_of(const char *name)
{
    static const struct {
        const char *start;
        enum kind kind;
    } table[] = {{"MPI_INTEGER", SIGNED},
                 {"MPI_LOGICAL", TRUTH},
                 {"MPI_REAL", REAL},
                 {"MPI_COMPLEX", COMPLEX},
                 {"MPIX_C_FLOAT16", REAL},
                 {"MPIX_SHORT_FLOAT", REAL},
                 {"MPIX_C_SHORT_FLOAT_COMPLEX", COMPLEX},
                 {"MPIX_CXX_SHORT_FLOAT_COMPLEX", COMPLEX}};
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (strncmp(name, table[i].start, strlen(table[i].start)) == 0)
            return table[i].kind;
    return UNKNOWN;
}

/* Of the elements of a kind, the one of this size. */
static enum fs_element sized(enum kind kind, int size)
{
    static const enum fs_element members[][5] = {
        [SIGNED] = {FS_INT8, FS_INT16, FS_INT32, FS_INT64, FS_INT128},
        [UNSIGNED] = {FS_UINT8, FS_UINT16, FS_UINT32, FS_UINT64, FS_UINT128},
        [TRUTH] = {FS_BOOL, FS_UINT16, FS_LOGICAL, FS_UINT64, FS_UINT128},
        [REAL] = {FS_HALF, FS_FLOAT, FS_DOUBLE, FS_QUAD},
        [COMPLEX] = {FS_COMPLEX_HALF, FS_COMPLEX_FLOAT, FS_COMPLEX_DOUBLE, FS_COMPLEX_QUAD},
        [INTEGER_PAIR] = {FS_INT_INT, FS_LONG_LONG},
        [REAL_PAIR] = {FS_FLOAT_FLOAT, FS_DOUBLE_DOUBLE, FS_QUAD_QUAD},
    };
    for (int i = 0; i < 5; i++)
        if (fs_element_size[members[kind][i]] == size)
            return members[kind][i];
    return FS_OPAQUE;
}

static enum fs_element optional(MPI_Datatype type, int size)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length;
    PMPI_Type_get_name(type, name, &length);
    if (strcmp(name, "MPIX_BFLOAT16") == 0)
        return FS_BFLOAT16;
    const enum kind kind = optional_kind_of(name);
    return kind == UNKNOWN || size == 0 ? FS_OPAQUE : sized(kind, size);
}

/* The types of MPI_Type_create_f90_*. At 16 bytes a part, the precision that was asked for tells
 * the extended format from the quadruple one. */
static enum fs_element parameterised(MPI_Datatype type, int size)
{
    int ints, addresses, types, combiner, precision_and_range[2];
    PMPI_Type_get_envelope(type, &ints, &addresses, &types, &combiner);
    if (combiner == MPI_COMBINER_NAMED)
        return optional(type, size);
    if (combiner == MPI_COMBINER_F90_INTEGER)
        return sized(SIGNED, size);
    const enum fs_element element = sized(combiner == MPI_COMBINER_F90_REAL ? REAL : COMPLEX, size);
    PMPI_Type_get_contents(type, 2, 0, 0, precision_and_range, &(MPI_Aint){0},
                           &(MPI_Datatype){MPI_DATATYPE_NULL});
    if (precision_and_range[0] > __LDBL_DIG__)
        return element;
    if (element == FS_QUAD)
        return FS_LONG_DOUBLE;
    return element == FS_COMPLEX_QUAD ? FS_COMPLEX_LONG_DOUBLE : element;
}

enum fs_element fs_element_from_mpi(MPI_Datatype type)
{
    const struct {
        MPI_Datatype type;
        enum fs_element element;
    } exact[] = {
        {MPI_LONG_DOUBLE, FS_LONG_DOUBLE},
        {MPI_C_LONG_DOUBLE_COMPLEX, FS_COMPLEX_LONG_DOUBLE},
        {MPI_CXX_LONG_DOUBLE_COMPLEX, FS_COMPLEX_LONG_DOUBLE},
        {MPI_SHORT_INT, FS_SHORT_INT},
        {MPI_2INT, FS_INT_INT},
        {MPI_LONG_INT, FS_LONG_INT},
        {MPI_FLOAT_INT, FS_FLOAT_INT},
        {MPI_DOUBLE_INT, FS_DOUBLE_INT},
        {MPI_LONG_DOUBLE_INT, FS_LONG_DOUBLE_INT},
    };
    for (size_t i = 0; i < sizeof exact / sizeof *exact; i++)
        if (exact[i].type == type)
            return exact[i].element;
    int size;
    PMPI_Type_size(type, &size);
    const enum kind kind = kind_of(type);
    return kind == UNKNOWN ? parameterised(type, size) : sized(kind, size);
}

enum fs_op fs_op_from_mpi(MPI_Op op)
{
    static const MPI_Op table[] = {
        [FS_REPLACE] = MPI_REPLACE, [FS_NO_OP] = MPI_NO_OP,   [FS_SUM] = MPI_SUM,
        [FS_PROD] = MPI_PROD,       [FS_MAX] = MPI_MAX,       [FS_MIN] = MPI_MIN,
        [FS_LAND] = MPI_LAND,       [FS_LOR] = MPI_LOR,       [FS_LXOR] = MPI_LXOR,
        [FS_BAND] = MPI_BAND,       [FS_BOR] = MPI_BOR,       [FS_BXOR] = MPI_BXOR,
        [FS_MAXLOC] = MPI_MAXLOC,   [FS_MINLOC] = MPI_MINLOC,
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (table[i] == op)
            return (enum fs_op)i;
    return FS_OPS;
}
