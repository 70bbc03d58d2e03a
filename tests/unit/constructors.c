/* Random datatypes from each of MPI's constructors. */
#include "tests/unit/constructors.h"

#include "tests/unit/unit.h"

enum { MOST = 5, MOST_DIMENSIONS = 3 };

/* The same numbers in each of the C types that constructors take. */
struct numbers {
    int ints[MOST];
    MPI_Aint addresses[MOST];
    MPI_Count counts[MOST];
};

static void set(struct numbers *numbers, int i, int value)
{
    numbers->counts[i] = numbers->addresses[i] = numbers->ints[i] = value;
}

/* Calls a constructor on arguments that are written once, as INTS(x) and ADDRESSES(x). */
#define NARROW_INTS(numbers) (numbers).ints
#define NARROW_ADDRESSES(numbers) (numbers).addresses
#define WIDE(numbers) (numbers).counts
#if MPI_VERSION >= 4
#define CALL(function, ARGUMENTS)                           \
    (one_in(3) ? function##_c(ARGUMENTS(WIDE, WIDE), &type) \
               : function(ARGUMENTS(NARROW_INTS, NARROW_ADDRESSES), &type))
#else
#define CALL(function, ARGUMENTS) function(ARGUMENTS(NARROW_INTS, NARROW_ADDRESSES), &type)
#endif

static int some(void) { return one_in(25) ? 0 : between(1, MOST); }

static int extent_of(MPI_Datatype type)
{
    MPI_Aint lower, extent;
    MPI_Type_get_extent(type, &lower, &extent);
    return (int)extent;
}

static MPI_Datatype repetition(enum constructor constructor, MPI_Datatype inner)
{
    MPI_Datatype type;
    const int count = some(), length = some();
    int stride, bytes;
    /* Open MPI takes a stride of -1 byte to mean the inner type's extent. */
    do {
        stride = between(-6, 6);
        bytes = stride * extent_of(inner) + (one_in(2) ? 8 * between(-3, 3) : 0);
    } while (bytes == -1 || stride * extent_of(inner) == -1);
#define CONTIGUOUS_ARGUMENTS(INTS, ADDRESSES) count, inner
#define VECTOR_ARGUMENTS(INTS, ADDRESSES) count, length, stride, inner
#define HVECTOR_ARGUMENTS(INTS, ADDRESSES) count, length, bytes, inner
#define RESIZED_ARGUMENTS(INTS, ADDRESSES) inner, 8 * stride, extent_of(inner) / 2 + 8 * length
    if (constructor == CONTIGUOUS)
        CALL(MPI_Type_contiguous, CONTIGUOUS_ARGUMENTS);
    else if (constructor == VECTOR)
        CALL(MPI_Type_vector, VECTOR_ARGUMENTS);
    else if (constructor == HVECTOR)
        CALL(MPI_Type_create_hvector, HVECTOR_ARGUMENTS);
    else
        CALL(MPI_Type_create_resized, RESIZED_ARGUMENTS);
    return type;
}

/* The decoder looks for regularity, so the blocks are often regular, or nearly. */
static MPI_Datatype blocks(enum constructor constructor, MPI_Datatype inner, MPI_Datatype other)
{
    MPI_Datatype type, types[MOST];
    struct numbers lengths, places, bytes;
    const int count = some(), length = some(), start = between(-4, 4), step = between(-6, 6);
    const int disorder = one_in(2) ? 2 : 12;
    for (int i = 0; i < MOST; i++) {
        set(&lengths, i, one_in(disorder) ? between(0, 3) : length);
        set(&places, i, one_in(disorder) ? between(-12, 12) : start + i * step);
        set(&bytes, i, places.ints[i] * extent_of(inner) + (one_in(disorder) ? 16 : 0));
        types[i] = one_in(disorder) ? other : inner;
    }
#define INDEXED_ARGUMENTS(INTS, ADDRESSES) count, INTS(lengths), INTS(places), inner
#define HINDEXED_ARGUMENTS(INTS, ADDRESSES) count, INTS(lengths), ADDRESSES(bytes), inner
#define BLOCK_ARGUMENTS(INTS, ADDRESSES) count, length, INTS(places), inner
#define HBLOCK_ARGUMENTS(INTS, ADDRESSES) count, length, ADDRESSES(bytes), inner
#define STRUCT_ARGUMENTS(INTS, ADDRESSES) count, INTS(lengths), ADDRESSES(bytes), types
    if (constructor == INDEXED)
        CALL(MPI_Type_indexed, INDEXED_ARGUMENTS);
    else if (constructor == HINDEXED)
        CALL(MPI_Type_create_hindexed, HINDEXED_ARGUMENTS);
    else if (constructor == INDEXED_BLOCK)
        CALL(MPI_Type_create_indexed_block, BLOCK_ARGUMENTS);
    else if (constructor == HINDEXED_BLOCK)
        CALL(MPI_Type_create_hindexed_block, HBLOCK_ARGUMENTS);
    else
        CALL(MPI_Type_create_struct, STRUCT_ARGUMENTS);
    return type;
}

static int any_order(void) { return one_in(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN; }

static MPI_Datatype subarray(MPI_Datatype inner)
{
    MPI_Datatype type;
    struct numbers sizes, subsizes, starts;
    const int dimensions = between(1, MOST_DIMENSIONS), order = any_order();
    for (int i = 0; i < dimensions; i++) {
        set(&sizes, i, between(1, 4));
        set(&subsizes, i, between(1, sizes.ints[i]));
        set(&starts, i, between(0, sizes.ints[i] - subsizes.ints[i]));
    }
#define SUBARRAY_ARGUMENTS(INTS, ADDRESSES) \
    dimensions, INTS(sizes), INTS(subsizes), INTS(starts), order, inner
    CALL(MPI_Type_create_subarray, SUBARRAY_ARGUMENTS);
    return type;
}

static MPI_Datatype darray(MPI_Datatype inner)
{
    static const int distributions[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK,
                                        MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC};
    MPI_Datatype type;
    struct numbers sizes;
    int kinds[MOST_DIMENSIONS], block[MOST_DIMENSIONS], grid[MOST_DIMENSIONS], ranks = 1;
    const int dimensions = between(1, MOST_DIMENSIONS), order = any_order();
    for (int i = 0; i < dimensions; i++) {
        set(&sizes, i, between(1, 21 / dimensions));
        kinds[i] = ONE_OF(distributions);
        ranks *= grid[i] = kinds[i] == MPI_DISTRIBUTE_NONE ? 1 : between(1, 3);
        block[i] = between(1, 3) + (kinds[i] == MPI_DISTRIBUTE_BLOCK ? sizes.ints[i] / grid[i] : 0);
        if (kinds[i] == MPI_DISTRIBUTE_NONE || one_in(2))
            block[i] = MPI_DISTRIBUTE_DFLT_DARG;
    }
    const int rank = between(0, ranks - 1);
#define DARRAY_ARGUMENTS(INTS, ADDRESSES) \
    ranks, rank, dimensions, INTS(sizes), kinds, block, grid, order, inner
    CALL(MPI_Type_create_darray, DARRAY_ARGUMENTS);
    return type;
}

MPI_Datatype construct(enum constructor constructor, MPI_Datatype inner, MPI_Datatype other)
{
    if (constructor == DUP) {
        MPI_Datatype type;
        MPI_Type_dup(inner, &type);
        return type;
    }
    if (constructor <= HVECTOR)
        return repetition(constructor, inner);
    if (constructor <= STRUCT)
        return blocks(constructor, inner, other);
    return constructor == SUBARRAY ? subarray(inner) : darray(inner);
}
