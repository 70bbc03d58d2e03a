/* Follows a datatype's constructors down to its predefined types. */
#include "strided/decode.h"

#include "strided/contents.h"
#include "strided/predefined.h"

int64_t fs_type_extent(MPI_Datatype type)
{
    MPI_Count lower, extent;
    PMPI_Type_get_extent_x(type, &lower, &extent);
    return extent;
}

static int64_t size_of(MPI_Datatype type)
{
    MPI_Count size;
    PMPI_Type_size_x(type, &size);
    return size;
}

static int64_t next(const int64_t **role) { return *fs_contents_take(role, 1); }

static bool decode_predefined(struct fs_decoding *decoding, MPI_Datatype type,
                              struct fs_shape *shape)
{
    const enum fs_element element = fs_element_from_mpi(type);
    const bool mixture = decoding->has_elements && decoding->element != element;
    decoding->element = mixture ? FS_OPAQUE : element;
    decoding->has_elements = true;
    decoding->has_inner_gap |= element == FS_SHORT_INT;
    if (element != FS_SHORT_INT || decoding->whole_elements) {
        fs_shape_init(shape, element == FS_OPAQUE ? size_of(type) : fs_element_size[element]);
        return true;
    }
    struct fs_layout fields;
    fs_layout_list(&fields, (const fs_offset[]){0, FS_PAIR_INDEX_AT(short, int)},
                   (const fs_offset[]){sizeof(short), sizeof(int)}, 0, 2);
    return fs_shape_append(shape, &fields, 0) && fs_shape_finish(shape);
}

static bool decode_vector(struct fs_decoding *decoding, struct fs_contents *contents,
                          struct fs_shape *shape)
{
    const int64_t extent = fs_type_extent(contents->types[0]);
    const int64_t count = next(contents->counts), length = next(contents->counts);
    const int64_t stride = contents->combiner == MPI_COMBINER_VECTOR
                               ? next(contents->counts) * extent
                               : next(contents->addresses);
    return fs_decode(decoding, contents->types[0], shape) &&
           fs_shape_repeat(shape, length, extent) && fs_shape_repeat(shape, count, stride);
}

/* The indexed and struct constructors, as one. */
struct blocks {
    int64_t count, unit; /* displacements are in units of this many bytes */
    const int64_t *lengths, *displacements;
    const MPI_Datatype *types;
    bool one_length, one_type;
};

static struct blocks read_blocks(struct fs_contents *contents)
{
    const int combiner = contents->combiner;
    const bool in_extents =
        combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK;
    struct blocks blocks = {
        .count = next(contents->counts),
        .unit = in_extents ? fs_type_extent(contents->types[0]) : 1,
        .types = contents->types,
        .one_length =
            combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK,
        .one_type = combiner != MPI_COMBINER_STRUCT,
    };
    blocks.lengths = fs_contents_take(contents->counts, blocks.one_length ? 1 : blocks.count);
    blocks.displacements =
        fs_contents_take(in_extents ? contents->counts : contents->addresses, blocks.count);
    return blocks;
}

static int64_t length_of(const struct blocks *blocks, int64_t i)
{
    return blocks->lengths[blocks->one_length ? 0 : i];
}

static MPI_Datatype type_of(const struct blocks *blocks, int64_t i)
{
    return blocks->types[blocks->one_type ? 0 : i];
}

static bool is_empty(const struct blocks *blocks, int64_t i)
{
    return length_of(blocks, i) == 0 || (!blocks->one_type && size_of(blocks->types[i]) == 0);
}

/* Whether the blocks that hold data are alike and evenly spaced. Finds the first, and the level. */
static bool is_regular(const struct blocks *blocks, int64_t *first, struct fs_level *level)
{
    *level = (struct fs_level){0, 0};
    for (int64_t i = 0; i < blocks->count; i++) {
        if (is_empty(blocks, i))
            continue;
        if (level->count == 0)
            *first = i;
        const int64_t distance =
            (blocks->displacements[i] - blocks->displacements[*first]) * blocks->unit;
        if (level->count == 1)
            level->stride = distance;
        if (distance != level->count++ * level->stride ||
            length_of(blocks, i) != length_of(blocks, *first) ||
            type_of(blocks, i) != type_of(blocks, *first))
            return false;
    }
    return true;
}

static bool append_blocks(struct fs_decoding *decoding, const struct blocks *blocks,
                          struct fs_shape *shape)
{
    struct fs_shape item;
    fs_shape_init(&item, 0);
    MPI_Datatype decoded = MPI_DATATYPE_NULL;
    int64_t extent = 0;
    bool ok = true;
    for (int64_t i = 0; ok && i < blocks->count; i++) {
        if (is_empty(blocks, i))
            continue;
        if (type_of(blocks, i) != decoded) {
            decoded = type_of(blocks, i);
            extent = fs_type_extent(decoded);
            fs_shape_free(&item);
            ok = fs_decode(decoding, decoded, &item);
        }
        struct fs_layout block = item.layout;
        ok = ok && fs_layout_repeat(&block, length_of(blocks, i), extent) &&
             fs_shape_append(shape, &block, blocks->displacements[i] * blocks->unit);
    }
    fs_shape_free(&item);
    return ok && fs_shape_finish(shape);
}

static bool decode_blocks(struct fs_decoding *decoding, struct fs_contents *contents,
                          struct fs_shape *shape)
{
    const struct blocks blocks = read_blocks(contents);
    struct fs_level level;
    int64_t first = 0;
    if (!is_regular(&blocks, &first, &level))
        return append_blocks(decoding, &blocks, shape);
    MPI_Datatype type = type_of(&blocks, first);
    if (!fs_decode(decoding, type, shape))
        return false;
    fs_layout_shift(&shape->layout, blocks.displacements[first] * blocks.unit);
    return fs_shape_repeat(shape, length_of(&blocks, first), fs_type_extent(type)) &&
           fs_shape_repeat(shape, level.count, level.stride);
}

/* The dimension that is `i`th from the fastest-varying one. */
static int64_t dimension(int64_t i, int64_t dimensions, int64_t order)
{
    return order == MPI_ORDER_C ? dimensions - 1 - i : i;
}

static bool decode_subarray(struct fs_decoding *decoding, struct fs_contents *contents,
                            struct fs_shape *shape)
{
    const int64_t dimensions = next(contents->ints);
    const int64_t *sizes = fs_contents_take(contents->counts, dimensions);
    const int64_t *subsizes = fs_contents_take(contents->counts, dimensions);
    const int64_t *starts = fs_contents_take(contents->counts, dimensions);
    const int64_t order = next(contents->ints);
    int64_t stride = fs_type_extent(contents->types[0]);
    bool ok = fs_decode(decoding, contents->types[0], shape);
    for (int64_t i = 0; ok && i < dimensions; i++) {
        const int64_t d = dimension(i, dimensions, order);
        fs_layout_shift(&shape->layout, starts[d] * stride);
        ok = fs_shape_repeat(shape, subsizes[d], stride);
        stride *= sizes[d];
    }
    return ok;
}

/* One dimension of a distributed array: of `size` items `stride` apart, the blocks of `block` that
 * start at `start` and then every `period`. The last of them may be cut short. */
static bool deal(struct fs_shape *shape, int64_t size, int64_t stride, int64_t block, int64_t start,
                 int64_t period)
{
    const int64_t whole = size - start < block ? 0 : (size - start - block) / period + 1;
    const int64_t rest = fs_max(0, size - start - whole * period);
    fs_layout_shift(&shape->layout, start * stride);
    if (whole == 0)
        return fs_shape_repeat(shape, rest, stride);
    if (rest == 0 || period == block)
        return period == block ? fs_shape_repeat(shape, size - start, stride)
                               : fs_shape_repeat(shape, block, stride) &&
                                     fs_shape_repeat(shape, whole, period * stride);
    struct fs_shape dealt;
    fs_shape_init(&dealt, 0);
    bool ok = true;
    for (int64_t i = 0; ok && i <= whole; i++) {
        struct fs_layout one = shape->layout;
        ok = fs_layout_repeat(&one, i < whole ? block : rest, stride) &&
             fs_shape_append(&dealt, &one, i * period * stride);
    }
    fs_shape_free(shape);
    *shape = dealt;
    return ok && fs_shape_finish(shape);
}

static bool decode_darray(struct fs_decoding *decoding, struct fs_contents *contents,
                          struct fs_shape *shape)
{
    const int64_t *header = fs_contents_take(contents->ints, 3);
    const int64_t rank = header[1], dimensions = header[2];
    const int64_t *sizes = fs_contents_take(contents->counts, dimensions);
    const int64_t *kinds = fs_contents_take(contents->ints, dimensions);
    const int64_t *blocks = fs_contents_take(contents->ints, dimensions);
    const int64_t *grid = fs_contents_take(contents->ints, dimensions);
    const int64_t order = next(contents->ints);
    int64_t stride = fs_type_extent(contents->types[0]);
    bool ok = fs_decode(decoding, contents->types[0], shape);
    for (int64_t i = 0; ok && i < dimensions; i++) {
        const int64_t d = dimension(i, dimensions, order);
        int64_t coordinate = rank, block = blocks[d];
        for (int64_t later = d + 1; later < dimensions; later++)
            coordinate /= grid[later]; /* the process grid is row-major in either order */
        if (kinds[d] == MPI_DISTRIBUTE_NONE || block == MPI_DISTRIBUTE_DFLT_DARG)
            block = kinds[d] == MPI_DISTRIBUTE_CYCLIC ? 1 : (sizes[d] + grid[d] - 1) / grid[d];
        ok = deal(shape, sizes[d], stride, block, coordinate % grid[d] * block, grid[d] * block);
        stride *= sizes[d];
    }
    return ok;
}

static bool decode_derived(struct fs_decoding *decoding, struct fs_contents *contents,
                           struct fs_shape *shape)
{
    switch (contents->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return fs_decode(decoding, contents->types[0], shape);
    case MPI_COMBINER_CONTIGUOUS:
        return fs_decode(decoding, contents->types[0], shape) &&
               fs_shape_repeat(shape, next(contents->counts), fs_type_extent(contents->types[0]));
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR:
        return decode_vector(decoding, contents, shape);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
        return decode_blocks(decoding, contents, shape);
    case MPI_COMBINER_SUBARRAY:
        return decode_subarray(decoding, contents, shape);
    case MPI_COMBINER_DARRAY:
        return decode_darray(decoding, contents, shape);
    default:
        return false;
    }
}

bool fs_decode(struct fs_decoding *decoding, MPI_Datatype type, struct fs_shape *shape)
{
    fs_shape_init(shape, 0);
    if (size_of(type) == 0)
        return true;
    if (fs_type_is_predefined(type))
        return decode_predefined(decoding, type, shape);
    if (decoding->depth == FS_MAX_TYPE_NESTING)
        return false;
    struct fs_contents contents;
    decoding->depth++;
    const bool ok = fs_contents_get(&contents, type) && decode_derived(decoding, &contents, shape);
    decoding->depth--;
    fs_contents_free(&contents);
    return ok;
}
