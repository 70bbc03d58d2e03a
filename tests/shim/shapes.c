/* Random datatypes, with the offsets of their elements. */
#include "tests/shim/shapes.h"

enum { DEEPEST = 4, MOST_PLACES = 96, MOST_BLOCKS = 4, DIMENSIONS = 3 };

/* A datatype under construction. Places and extent are in elements. */
struct map {
    MPI_Datatype type;
    bool derived;
    long extent;
    int length; /* beyond MOST_PLACES, the map is unusable */
    long places[MOST_PLACES];
};

struct maker {
    const struct element *element;
    uint64_t *state;
    int depth;
};

static struct map random_map(struct maker maker);

static int pick(struct maker maker, int low, int high)
{
    return test_between(maker.state, low, high);
}

static void release(struct map *map)
{
    if (map->derived)
        MPI_Type_free(&map->type);
}

static void append(struct map *map, const struct map *part, long start, int copies)
{
    if (part->length > MOST_PLACES) {
        map->length = part->length;
        return;
    }
    for (int copy = 0; copy < copies; copy++)
        for (int i = 0; i < part->length; i++, map->length++)
            if (map->length < MOST_PLACES)
                map->places[map->length] = start + copy * part->extent + part->places[i];
}

static void make_contiguous(struct maker maker, const struct map *old, struct map *new)
{
    int count = pick(maker, 1, 4);
    MPI_Type_contiguous(count, old->type, &new->type);
    append(new, old, 0, count);
}

static void make_vector(struct maker maker, const struct map *old, struct map *new)
{
    int blocks = pick(maker, 1, 4), length = pick(maker, 1, 3), stride = pick(maker, -5, 6);
    bool in_bytes = pick(maker, 0, 1);
    long step = stride * old->extent + (in_bytes ? pick(maker, 0, 2) : 0);
    /* Open MPI reads a stride of -1 byte as "the default", and so builds another type. */
    if (step * maker.element->extent == -1)
        step = stride = 0;
    if (in_bytes)
        MPI_Type_create_hvector(blocks, length, step * maker.element->extent, old->type,
                                &new->type);
    else
        MPI_Type_vector(blocks, length, stride, old->type, &new->type);
    for (int block = 0; block < blocks; block++)
        append(new, old, block * step, length);
}

static void make_indexed(struct maker maker, const struct map *old, struct map *new)
{
    int blocks = pick(maker, 1, MOST_BLOCKS), lengths[MOST_BLOCKS], starts[MOST_BLOCKS];
    MPI_Aint bytes[MOST_BLOCKS];
    bool in_bytes = pick(maker, 0, 1), uniform = pick(maker, 0, 1);
    int common = pick(maker, 1, 3);
    for (int i = 0; i < blocks; i++) {
        lengths[i] = uniform ? common : pick(maker, i == 0, 3);
        starts[i] = pick(maker, -6, 10);
        long start = starts[i] * old->extent + (in_bytes ? pick(maker, 0, 2) : 0);
        bytes[i] = start * maker.element->extent;
        append(new, old, start, lengths[i]);
    }
    if (uniform && in_bytes)
        MPI_Type_create_hindexed_block(blocks, common, bytes, old->type, &new->type);
    else if (uniform)
        MPI_Type_create_indexed_block(blocks, common, starts, old->type, &new->type);
    else if (in_bytes)
        MPI_Type_create_hindexed(blocks, lengths, bytes, old->type, &new->type);
    else
        MPI_Type_indexed(blocks, lengths, starts, old->type, &new->type);
}

static void make_struct(struct maker maker, const struct map *old, struct map *new)
{
    struct map other = random_map(maker);
    int blocks = pick(maker, 1, MOST_BLOCKS), lengths[MOST_BLOCKS];
    MPI_Aint bytes[MOST_BLOCKS];
    MPI_Datatype types[MOST_BLOCKS];
    for (int i = 0; i < blocks; i++) {
        const struct map *member = pick(maker, 0, 1) ? old : &other;
        long start = pick(maker, -20, 30);
        lengths[i] = pick(maker, i == 0, 2);
        bytes[i] = start * maker.element->extent;
        types[i] = member->type;
        append(new, member, start, lengths[i]);
    }
    MPI_Type_create_struct(blocks, lengths, bytes, types, &new->type);
    release(&other);
}

static void make_resized(struct maker maker, const struct map *old, struct map *new)
{
    MPI_Aint lower = pick(maker, -3, 3), extent = pick(maker, 1, (int)labs(old->extent) + 3);
    MPI_Type_create_resized(old->type, lower * maker.element->extent,
                            extent * maker.element->extent, &new->type);
    append(new, old, 0, 1);
}

static void make_dup(struct maker maker, const struct map *old, struct map *new)
{
    (void)maker;
    MPI_Type_dup(old->type, &new->type);
    append(new, old, 0, 1);
}

/* Both kinds of array take, in storage order, the cells whose every index is chosen. */
struct array {
    int dimensions, order, sizes[DIMENSIONS];
    unsigned chosen[DIMENSIONS]; /* a bit for each index */
};

static struct array random_array(struct maker maker)
{
    struct array array = {.dimensions = pick(maker, 1, DIMENSIONS)};
    array.order = pick(maker, 0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    for (int d = 0; d < DIMENSIONS; d++)
        array.sizes[d] = d < array.dimensions ? pick(maker, 2, 9 - 2 * array.dimensions + 1) : 1;
    return array;
}

static void append_array(struct map *new, const struct map *old, const struct array *array)
{
    for (int cell = 0; cell < array->sizes[0] * array->sizes[1] * array->sizes[2]; cell++) {
        bool chosen = true;
        for (int i = 0, rest = cell; i < array->dimensions; i++) {
            int d = array->order == MPI_ORDER_C ? array->dimensions - 1 - i : i;
            chosen &= array->chosen[d] >> rest % array->sizes[d] & 1;
            rest /= array->sizes[d];
        }
        append(new, old, cell * old->extent, chosen);
    }
}

static void make_subarray(struct maker maker, const struct map *old, struct map *new)
{
    struct array array = random_array(maker);
    int lengths[DIMENSIONS], starts[DIMENSIONS];
    for (int d = 0; d < array.dimensions; d++) {
        lengths[d] = pick(maker, 1, array.sizes[d]);
        starts[d] = pick(maker, 0, array.sizes[d] - lengths[d]);
        array.chosen[d] = ((1U << lengths[d]) - 1) << starts[d];
    }
    MPI_Type_create_subarray(array.dimensions, array.sizes, lengths, starts, array.order, old->type,
                             &new->type);
    append_array(new, old, &array);
}

static void make_darray(struct maker maker, const struct map *old, struct map *new)
{
    static const int choices[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    struct array array = random_array(maker);
    int ways[DIMENSIONS], arguments[DIMENSIONS], grid[DIMENSIONS], ranks = 1, rank = 0;
    for (int d = 0; d < array.dimensions; d++) {
        ways[d] = choices[pick(maker, 0, 2)];
        grid[d] = ways[d] == MPI_DISTRIBUTE_NONE ? 1 : pick(maker, 1, 3);
        int usual = ways[d] == MPI_DISTRIBUTE_CYCLIC ? 1 : (array.sizes[d] + grid[d] - 1) / grid[d];
        int block = usual + (ways[d] != MPI_DISTRIBUTE_NONE && pick(maker, 0, 1));
        arguments[d] = block == usual ? MPI_DISTRIBUTE_DFLT_DARG : block;
        EXPECT_TRUE(block > 0);
        int position = pick(maker, 0, array.sizes[d] - 1) / block % grid[d];
        for (int i = 0; i < array.sizes[d]; i++)
            array.chosen[d] |= (unsigned)(i / block % grid[d] == position) << i;
        ranks *= grid[d];
        rank = rank * grid[d] + position;
    }
    MPI_Type_create_darray(ranks, rank, array.dimensions, array.sizes, ways, arguments, grid,
                           array.order, old->type, &new->type);
    append_array(new, old, &array);
}

static struct map random_map(struct maker maker)
{
    static void (*const constructors[])(struct maker, const struct map *, struct map *) = {
        make_contiguous, make_vector,  make_vector, make_indexed,  make_indexed,
        make_struct,     make_resized, make_dup,    make_subarray, make_darray,
    };
    if (maker.depth == 0)
        return (struct map){.type = maker.element->type, .extent = 1, .length = 1};
    maker.depth -= pick(maker, 0, 5) ? 1 : maker.depth;
    struct map old = random_map(maker), new = {.derived = true};
    constructors[pick(maker, 0, COUNT_OF(constructors) - 1)](maker, &old, &new);
    release(&old);

    /* Padding is the library's choice, so the extent is taken from it. */
    MPI_Aint lower, extent;
    MPI_Type_get_extent(new.type, &lower, &extent);
    new.extent = extent / maker.element->extent;
    if (extent <= 0 || extent % maker.element->extent)
        new.length = MOST_PLACES + 1;
    return new;
}

struct shape shape_plain(const struct element *element, int length)
{
    struct shape shape = {.type = element->type, .count = length, .length = length, .span = length};
    shape.places = test_alloc(length * sizeof *shape.places);
    for (int i = 0; i < length; i++)
        shape.places[i] = i;
    return shape;
}

/* Fills in a shape from copies of a map. False if they do not fit, or overlap. */
static bool repeat(struct shape *shape, const struct map *map, long widest_span)
{
    if (map->length == 0 || map->length > MOST_PLACES || shape->length % map->length)
        return false;
    long low = 0, high = 0;
    for (int i = 0; i < shape->length; i++) {
        long place = shape->places[i] =
            i / map->length * map->extent + map->places[i % map->length];
        low = place < low ? place : low;
        high = place > high ? place : high;
    }
    shape->count = shape->length / map->length;
    shape->anchor = -low;
    shape->span = high - low + 1;
    if (shape->span > widest_span)
        return false;
    bool *taken = test_alloc(shape->span), apart = true;
    for (int i = 0; i < shape->length; i++) {
        shape->places[i] -= low;
        apart &= !taken[shape->places[i]];
        taken[shape->places[i]] = true;
    }
    free(taken);
    return apart;
}

struct shape shape_random(const struct element *element, int length, long widest_span,
                          uint64_t *state)
{
    struct shape shape = shape_plain(element, length);
    struct maker maker = {element, state, test_between(state, 1, DEEPEST)};
    struct map map = random_map(maker);
    while (!repeat(&shape, &map, widest_span)) {
        release(&map);
        map = random_map(maker);
    }
    shape.type = committed(map.type);
    shape.derived = true;
    return shape;
}

void shape_free_type(struct shape *shape)
{
    if (shape->derived)
        MPI_Type_free(&shape->type);
    shape->derived = false;
}

void shape_free(struct shape *shape)
{
    shape_free_type(shape);
    free(shape->places);
}

void shape_apply(const struct element *element, enum operation op, void *to,
                 const struct shape *to_shape, const void *from, const struct shape *from_shape)
{
    for (int i = 0; i < to_shape->length; i++)
        element_apply(element, op, (char *)to + to_shape->places[i] * element->extent,
                      (const char *)from + from_shape->places[i] * element->extent);
}
