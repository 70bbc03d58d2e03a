/* MPI datatypes to layouts. */
#include "strided/from_mpi.h"
#include "strided/contents.h"
#include "strided/cursor.h"
#include "strided/decode.h"
#include "strided/predefined.h"
#include "tests/unit/constructors.h"
#include "tests/unit/packing.h"
#include "tests/unit/unit.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/resource.h>

static void release(MPI_Datatype type)
{
    if (!fs_type_is_predefined(type))
        MPI_Type_free(&type);
}

static const struct fs_datatype *commit_and_describe(MPI_Datatype type)
{
    if (!fs_type_is_predefined(type))
        MPI_Type_commit(&type);
    const struct fs_datatype *described = fs_datatype_of(type);
    VERIFY_TRUE(described && fs_datatype_of(type) == described);
    return described;
}

/* With a count, as in a transfer. */
static const struct fs_datatype *verify(MPI_Datatype type, int count)
{
    static char extracted[PACKING_BYTES];
    const struct fs_datatype *described = commit_and_describe(type);
    struct fs_layout layout = *described->bytes, flat;
    VERIFY_TRUE(layout.levels < FS_MAX_LEVELS && described->elements->levels < FS_MAX_LEVELS);
    VERIFY_TRUE(fs_layout_repeat(&layout, count, described->extent));
    VERIFY_TRUE(layout.size <= PACKING_BYTES);
    VERIFY_TRUE(layout.low >= -PACKING_REACH && layout.high <= PACKING_REACH);
    fs_layout_contiguous(&flat, layout.size);
    fs_extract(fs_kernel_copy(), extracted, &flat, packing_base(), &layout);
    verify_packing(extracted, layout.size, 0, count, type);
    return described;
}

/* Empty types are left to a test of their own, because MPICH 4.0 cannot pack one that is nested. */
static bool is_suitable(MPI_Datatype type)
{
    MPI_Count size, lower, extent, true_lower, true_extent;
    MPI_Type_size_x(type, &size);
    MPI_Type_get_extent_x(type, &lower, &extent);
    MPI_Type_get_true_extent_x(type, &true_lower, &true_extent);
    return size > 0 && size <= PACKING_BYTES / 4 && llabs(extent) <= PACKING_REACH / 8 &&
           llabs(true_lower) + true_extent <= PACKING_REACH / 2;
}

/* All of `leaf`, unless that is null. */
static MPI_Datatype random_type(int depth, enum constructor constructor, MPI_Datatype leaf)
{
    const MPI_Datatype leaves[] = {MPI_CHAR,       MPI_SHORT,     MPI_INT,      MPI_DOUBLE,
                                   MPI_DOUBLE_INT, MPI_SHORT_INT, MPI_FLOAT_INT};
    if (depth == 0)
        return leaf == MPI_DATATYPE_NULL ? ONE_OF(leaves) : leaf;
    MPI_Datatype inner = random_type(depth - 1, between(0, CONSTRUCTORS - 1), leaf);
    MPI_Datatype other = random_type(depth > 1 && one_in(2), between(0, CONSTRUCTORS - 1), leaf);
    MPI_Datatype type = construct(constructor, inner, other);
    release(other);
    const bool kept = is_suitable(type);
    release(kept ? inner : type);
    return kept ? type : inner;
}

START_TEST(each_constructor_agrees_with_mpi_pack)
{
    FOR_ROUNDS(400) {
        MPI_Datatype type = random_type(1, _i, MPI_DATATYPE_NULL);
        verify(type, between(1, 3));
        release(type);
    }
}
END_TEST

START_TEST(nestings_agree_with_mpi_pack)
{
    FOR_ROUNDS(4000) {
        const int depth = between(2, 6);
        MPI_Datatype type = random_type(depth, between(0, CONSTRUCTORS - 1), MPI_DATATYPE_NULL);
        verify(type, between(1, 3));
        release(type);
    }
}
END_TEST

START_TEST(a_type_of_one_element_has_runs_of_whole_elements)
{
    const MPI_Datatype leaves[] = {MPI_FLOAT, MPI_SHORT_INT, MPI_LONG_DOUBLE_INT};
    FOR_ROUNDS(1000) {
        MPI_Datatype leaf = ONE_OF(leaves);
        const int depth = between(1, 4);
        MPI_Datatype type = random_type(depth, between(0, CONSTRUCTORS - 1), leaf);
        const struct fs_datatype *described = commit_and_describe(type);
        const struct fs_layout *bytes = described->bytes, *elements = described->elements;
        const int size = fs_element_size[fs_element_from_mpi(leaf)];
        VERIFY_TRUE(described->element == fs_element_from_mpi(leaf));
        VERIFY_TRUE(elements->low == bytes->low && elements->high == bytes->high);
        VERIFY_TRUE(elements->size == bytes->size / fs_datatype_of(leaf)->bytes->size * size);
        for (int64_t i = 0; i < fs_max(1, elements->listed); i++)
            VERIFY_TRUE((elements->lengths ? elements->lengths[i] : elements->run) % size == 0);
        release(type);
    }
}
END_TEST

START_TEST(a_mixture_has_no_element_but_an_empty_block_does_not_count)
{
    MPI_Datatype type;
    MPI_Type_create_struct(3, (int[]){1, _i, 1}, (MPI_Aint[]){0, 8, 16},
                           (MPI_Datatype[]){MPI_INT, MPI_FLOAT, MPI_INT}, &type);
    ck_assert_int_eq(verify(type, 2)->element, _i ? FS_OPAQUE : FS_INT32);
    release(type);
}
END_TEST

START_TEST(empty_types_have_no_bytes_wherever_they_stand)
{
    MPI_Datatype empty;
    MPI_Type_contiguous(0, MPI_FLOAT, &empty);
    FOR_ROUNDS(10 * CONSTRUCTORS) {
        MPI_Datatype type = construct(between(0, STRUCT), empty, empty);
        VERIFY_TRUE(fs_datatype_of(type)->bytes->size == 0);
        release(type);
    }
    MPI_Datatype type;
    MPI_Type_create_struct(3, (int[]){2, 1, 2}, (MPI_Aint[]){-64, 8, 64},
                           (MPI_Datatype[]){empty, MPI_INT, empty}, &type);
    const struct fs_datatype *described = fs_datatype_of(type);
    ck_assert(described->element == FS_INT32 && described->bytes->size == 4);
    ck_assert(described->bytes->low == 8 && described->bytes->high == 12);
    release(type);
    release(empty);
}
END_TEST

START_TEST(only_a_new_contiguous_type_of_a_predefined_one_is_taken_as_copies)
{
    MPI_Datatype row, rows;
    int copies;
    MPI_Type_contiguous(7, MPI_DOUBLE_INT, &row);
    MPI_Type_contiguous(3, row, &rows);
    ck_assert(fs_datatype_as_copies(row, &copies) == fs_datatype_of(MPI_DOUBLE_INT) && copies == 7);
    ck_assert(fs_datatype_as_copies(rows, &copies) == verify(rows, 2) && copies == 1);
    ck_assert(fs_datatype_as_copies(MPI_INT, &copies) == fs_datatype_of(MPI_INT) && copies == 1);
    for (int use = 0; use < 1000; use++)
        fs_datatype_as_copies(row, &copies);
    ck_assert(fs_datatype_as_copies(row, &copies) == verify(row, 2) && copies == 1);
    release(rows);
    release(row);
}
END_TEST

START_TEST(predefined_types_have_their_elements)
{
    MPI_Datatype single, extended, wide_integer, double_complex;
    MPI_Type_create_f90_real(6, MPI_UNDEFINED, &single);
    MPI_Type_create_f90_complex(15, MPI_UNDEFINED, &double_complex);
    MPI_Type_create_f90_integer(15, &wide_integer);
    MPI_Type_dup(MPI_LONG_DOUBLE, &extended);
    /* clang-format off */
    const struct {
        MPI_Datatype type;
        enum fs_element element;
    } types[] = {
        {MPI_BYTE, FS_UINT8}, {MPI_PACKED, FS_OPAQUE}, {MPI_SIGNED_CHAR, FS_INT8},
        {MPI_UNSIGNED_SHORT, FS_UINT16}, {MPI_INT, FS_INT32}, {MPI_UNSIGNED, FS_UINT32},
        {MPI_AINT, FS_INT64}, {MPI_UINT64_T, FS_UINT64}, {MPI_INTEGER2, FS_INT16},
        {MPI_C_BOOL, FS_BOOL}, {MPI_LOGICAL, FS_LOGICAL}, {MPI_REAL, FS_FLOAT},
        {MPI_DOUBLE_PRECISION, FS_DOUBLE}, {MPI_LONG_DOUBLE, FS_LONG_DOUBLE},
        {MPI_COMPLEX, FS_COMPLEX_FLOAT}, {MPI_C_DOUBLE_COMPLEX, FS_COMPLEX_DOUBLE},
        {MPI_C_LONG_DOUBLE_COMPLEX, FS_COMPLEX_LONG_DOUBLE}, {MPI_SHORT_INT, FS_SHORT_INT},
        {MPI_2INT, FS_INT_INT}, {MPI_2INTEGER, FS_INT_INT}, {MPI_LONG_INT, FS_LONG_INT},
        {MPI_FLOAT_INT, FS_FLOAT_INT}, {MPI_DOUBLE_INT, FS_DOUBLE_INT},
        {MPI_LONG_DOUBLE_INT, FS_LONG_DOUBLE_INT}, {MPI_2REAL, FS_FLOAT_FLOAT},
        {MPI_2DOUBLE_PRECISION, FS_DOUBLE_DOUBLE}, {single, FS_FLOAT},
        {double_complex, FS_COMPLEX_DOUBLE}, {wide_integer, FS_INT64}, {extended, FS_LONG_DOUBLE},
    };
    /* clang-format on */
    for (int i = 0; i < COUNT_OF(types); i++) {
        const struct fs_datatype *described = verify(types[i].type, 3);
        VERIFY(described->element == types[i].element, "type %d is %d", i, described->element);
        VERIFY_TRUE(described->predefined == (types[i].type != extended));
    }
    release(extended);
}
END_TEST

static int fortran_widening = 1;

/* Stands for a library that was built with wider default kinds, as by -fdefault-integer-8. */
int PMPI_Type_size(MPI_Datatype type, int *size)
{
    const int status =
        ((__typeof__(PMPI_Type_size) *)dlsym(RTLD_NEXT, "PMPI_Type_size"))(type, size);
    if (type == MPI_2INTEGER || type == MPI_2REAL || type == MPI_2DOUBLE_PRECISION)
        *size *= fortran_widening;
    return status;
}

START_TEST(fortran_pairs_follow_the_default_kinds)
{
    fortran_widening = 2;
    const enum fs_element integers = fs_element_from_mpi(MPI_2INTEGER),
                          reals = fs_element_from_mpi(MPI_2REAL),
                          doubles = fs_element_from_mpi(MPI_2DOUBLE_PRECISION);
    fortran_widening = 1;
    ck_assert_int_eq(integers, FS_LONG_LONG);
    ck_assert_int_eq(reals, FS_DOUBLE_DOUBLE);
    ck_assert_int_eq(doubles, FS_QUAD_QUAD);
}
END_TEST

static void verify_unlisted(MPI_Datatype type, int levels)
{
    MPI_Count size;
    MPI_Type_size_x(type, &size);
    const struct fs_datatype *described = fs_datatype_of(type);
    ck_assert_ptr_nonnull(described);
    ck_assert_int_eq(described->bytes->size, size);
    ck_assert_int_eq(described->bytes->listed, 0);
    ck_assert_int_eq(described->bytes->levels, levels);
    release(type);
}

START_TEST(a_regular_type_does_not_grow_with_its_count)
{
    enum { MANY = 1 << 28, SIDE = 1 << 14, BLOCKS = 1000 };
    static int lengths[BLOCKS], places[BLOCKS];
    static MPI_Aint addresses[BLOCKS];
    static MPI_Datatype types[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        lengths[i] = 1;
        addresses[i] = 8 * (MPI_Aint)(places[i] = 5 + 3 * i);
        types[i] = MPI_DOUBLE;
    }
    MPI_Datatype column, type;
    MPI_Type_vector(MANY, 1, 2, MPI_DOUBLE, &column);
    MPI_Type_contiguous(MANY, MPI_DOUBLE_INT, &type);
    verify_unlisted(type, 1);
    MPI_Type_create_hvector(SIDE, 1, INT64_C(1) << 40, column, &type);
    verify_unlisted(type, 2);
    MPI_Type_indexed(BLOCKS, lengths, places, column, &type);
    verify_unlisted(type, 2);
    MPI_Type_create_struct(BLOCKS, lengths, addresses, types, &type);
    verify_unlisted(type, 1);
    MPI_Type_create_subarray(3, (int[]){SIDE, SIDE, 9}, (int[]){SIDE - 1, SIDE - 1, 4},
                             (int[]){1, 0, 2}, MPI_ORDER_C, MPI_INT, &type);
    verify_unlisted(type, 2);
    MPI_Type_create_darray(
        4, 3, 2, (int[]){SIDE, SIDE}, (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK},
        (int[]){4, MPI_DISTRIBUTE_DFLT_DARG}, (int[]){2, 2}, MPI_ORDER_FORTRAN, MPI_DOUBLE, &type);
    verify_unlisted(type, 1);
    verify_unlisted(column, 1);
}
END_TEST

START_TEST(more_levels_than_a_layout_has_become_a_list)
{
    MPI_Datatype type = MPI_CHAR;
    for (int level = 0, stride = 2; level < FS_MAX_LEVELS + 2; level++, stride = 2 * stride + 1) {
        MPI_Datatype inner = type;
        MPI_Type_create_hvector(2, 1, stride, inner, &type);
        release(inner);
        verify(type, 2);
    }
    release(type);
}
END_TEST

START_TEST(nesting_is_refused_just_past_its_limit)
{
    MPI_Datatype type = MPI_INT;
    for (int depth = 1; depth <= FS_MAX_TYPE_NESTING + 1; depth++) {
        MPI_Datatype inner = type;
        MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){4}, inner, &type);
        release(inner);
        if (depth == FS_MAX_TYPE_NESTING)
            ck_assert_int_eq(verify(type, 1)->bytes->low, 4 * depth);
    }
    ck_assert_ptr_null(fs_datatype_of(type));
    release(type);
}
END_TEST

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

START_TEST(too_many_runs_are_refused_before_they_are_listed)
{
    MPI_Datatype column, plane, type;
    MPI_Type_vector(1 << 14, 1, 2, MPI_CHAR, &column);
    MPI_Type_vector(FS_MAX_RUNS >> 13, 1, 2, column, &plane);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){8, 0}, (MPI_Datatype[]){plane, MPI_INT},
                           &type);
    const long before = peak_kilobytes();
    ck_assert_ptr_null(fs_datatype_of(type));
    ck_assert_int_lt(peak_kilobytes() - before, 64 << 10);
    release(type);
    release(plane);
    release(column);
}
END_TEST

void add_from_mpi(TCase *tests)
{
    tcase_add_loop_test(tests, each_constructor_agrees_with_mpi_pack, 0, CONSTRUCTORS);
    tcase_add_test(tests, nestings_agree_with_mpi_pack);
    tcase_add_test(tests, a_type_of_one_element_has_runs_of_whole_elements);
    tcase_add_loop_test(tests, a_mixture_has_no_element_but_an_empty_block_does_not_count, 0, 2);
    tcase_add_test(tests, empty_types_have_no_bytes_wherever_they_stand);
    tcase_add_test(tests, only_a_new_contiguous_type_of_a_predefined_one_is_taken_as_copies);
    tcase_add_test(tests, predefined_types_have_their_elements);
    tcase_add_test(tests, fortran_pairs_follow_the_default_kinds);
    tcase_add_test(tests, a_regular_type_does_not_grow_with_its_count);
    tcase_add_test(tests, more_levels_than_a_layout_has_become_a_list);
    tcase_add_test(tests, nesting_is_refused_just_past_its_limit);
    tcase_add_test(tests, too_many_runs_are_refused_before_they_are_listed);
}
