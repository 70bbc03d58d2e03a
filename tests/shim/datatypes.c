/* Datatypes that the random trials do not draw, and those that other libraries have got wrong. */
#include "tests/shim/support.h"

static MPI_Datatype blocks_of(int count, const int *starts, MPI_Datatype element)
{
    MPI_Datatype type;
    MPI_Type_create_indexed_block(count, 1, starts, element, &type);
    return committed(type);
}

WINDOW_CASE(replace_from_a_type_with_an_offset, 2, int)
{
    int source[] = {-2, w->rank + 1};
    MPI_Datatype second = blocks_of(1, (int[]){1}, MPI_INT);
    MPI_Win_fence(0, w->win);
    MPI_Accumulate(source, 1, second, w->next, at(w, w->next, 0), 1, MPI_INT, MPI_REPLACE, w->win);
    MPI_Win_fence(0, w->win);
    EXPECT_EQ(own_int(w, 0), w->previous + 1);
    EXPECT_EQ(own_int(w, 1), 0);
    MPI_Type_free(&second);
}

WINDOW_CASE(sums_through_a_type_of_one_element, 500, double)
{
    const double one = 1, *sums = w->base;
    MPI_Win_lock_all(0, w->win);
    for (int i = 0; i < 500; i++) {
        MPI_Datatype cell = blocks_of(1, &i, MPI_DOUBLE);
        MPI_Accumulate(&one, 1, MPI_DOUBLE, 0, at(w, 0, 0), 1, cell, MPI_SUM, w->win);
        MPI_Type_free(&cell);
    }
    MPI_Win_unlock_all(w->win);
    meet(w);
    for (int i = 0; i < 500; i++)
        EXPECT_EQ(sums[i], w->rank == 0 ? w->ranks : 0);
}

struct record {
    char letter;
    double weight;
    short codes[3];
};

WINDOW_CASE(records_of_mixed_types_keep_their_padding, 40, struct record)
{
    enum { RECORDS = 40, PADDING = 0x5a };
    MPI_Aint offsets[] = {0, offsetof(struct record, weight), offsetof(struct record, codes)};
    MPI_Datatype record;
    MPI_Type_create_struct(3, (int[]){1, 1, 3}, offsets,
                           (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_SHORT}, &record);
    MPI_Type_commit(&record);
    unsigned char sent[RECORDS * sizeof(struct record)], fetched[sizeof sent] = {0};
    memset(sent, PADDING, sizeof sent);

    MPI_Win_fence(0, w->win);
    MPI_Put(sent, RECORDS, record, w->next, at(w, w->next, 0), RECORDS, record, w->win);
    MPI_Win_fence(0, w->win);
    MPI_Get(fetched, RECORDS, record, w->next, at(w, w->next, 0), RECORDS, record, w->win);
    MPI_Win_fence(0, w->win);
    for (size_t i = 0; i < sizeof sent; i++) {
        MPI_Aint byte = (MPI_Aint)(i % sizeof(struct record));
        bool member = byte == 0 || (byte >= offsets[1] && byte < offsets[2] + 6);
        EXPECT_EQ(((unsigned char *)w->base)[i], member ? PADDING : 0);
        EXPECT_EQ(fetched[i], member ? PADDING : 0);
    }
    MPI_Type_free(&record);
}

WINDOW_CASE(absolute_addresses_from_bottom, 2, int)
{
    static int in_data;
    int on_stack = 8, *on_heap = test_alloc(sizeof *on_heap);
    MPI_Aint addresses[3];
    MPI_Get_address(&in_data, &addresses[0]);
    MPI_Get_address(&on_stack, &addresses[1]);
    MPI_Get_address(on_heap, &addresses[2]);
    MPI_Datatype first_two, last_two;
    MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &first_two);
    MPI_Type_create_hindexed_block(2, 1, addresses + 1, MPI_INT, &last_two);
    in_data = 7;

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->next, 0, w->win);
    MPI_Put(MPI_BOTTOM, 1, committed(first_two), w->next, at(w, w->next, 0), 2, MPI_INT, w->win);
    MPI_Win_flush(w->next, w->win);
    MPI_Accumulate(MPI_BOTTOM, 1, first_two, w->next, at(w, w->next, 0), 2, MPI_INT, MPI_SUM,
                   w->win);
    MPI_Win_flush(w->next, w->win);
    MPI_Get(MPI_BOTTOM, 1, committed(last_two), w->next, at(w, w->next, 0), 2, MPI_INT, w->win);
    MPI_Win_unlock(w->next, w->win);
    EXPECT_EQ(on_stack, 14);
    EXPECT_EQ(*on_heap, 16);
    MPI_Type_free(&first_two);
    MPI_Type_free(&last_two);
    free(on_heap);
}

/* Only a type that is written to has to be free of overlaps. */
WINDOW_CASE(a_source_may_name_one_place_many_times, 10, int)
{
    int fetched[10] = {0};
    MPI_Datatype repeated = blocks_of(10, fetched, MPI_INT);
    MPI_Win_fence(0, w->win);
    MPI_Put(&w->ranks, 1, repeated, w->next, at(w, w->next, 0), 10, MPI_INT, w->win);
    MPI_Win_fence(0, w->win);
    MPI_Get(fetched, 10, MPI_INT, w->next, at(w, w->next, 9), 1, repeated, w->win);
    MPI_Win_fence(0, w->win);
    for (int i = 0; i < 10; i++)
        EXPECT_TRUE(own_int(w, i) == w->ranks && fetched[i] == w->ranks);
    MPI_Type_free(&repeated);
}

WINDOW_CASE(a_negative_extent_runs_backwards, 6, int)
{
    int source[6];
    fill_ints(source, 6, 1);
    MPI_Datatype backwards;
    MPI_Type_create_resized(MPI_INT, 0, -(MPI_Aint)sizeof(int), &backwards);
    MPI_Win_fence(0, w->win);
    MPI_Put(source, 6, MPI_INT, w->next, at(w, w->next, 5), 6, committed(backwards), w->win);
    MPI_Win_fence(0, w->win);
    for (int i = 0; i < 6; i++)
        EXPECT_EQ(own_int(w, i), 6 - i);
    MPI_Type_free(&backwards);
}

/* As in a receive, the side that is written may describe more than arrives. */
WINDOW_CASE(a_destination_may_be_longer_than_the_data, 8, int)
{
    int source[] = {1, 2, 3}, fetched[] = {-1, -1, -1, -1};
    MPI_Datatype alternate = vector_of(4, 1, 2, MPI_INT);
    MPI_Win_fence(0, w->win);
    MPI_Put(source, 3, MPI_INT, w->next, at(w, w->next, 0), 1, alternate, w->win);
    MPI_Win_fence(0, w->win);
    MPI_Get(fetched, 4, MPI_INT, w->next, at(w, w->next, 2), 3, MPI_INT, w->win);
    MPI_Win_fence(0, w->win);
    EXPECT_TRUE(memcmp(w->base, (int[]){1, 0, 2, 0, 3, 0, 0, 0}, w->bytes) == 0);
    EXPECT_TRUE(memcmp(fetched, (int[]){2, 0, 3, -1}, sizeof fetched) == 0);
    MPI_Type_free(&alternate);
}

/* The description of this target is itself larger than a buffer. */
WINDOW_CASE(many_irregular_blocks, 30000, int)
{
    enum { BLOCKS = 10000 };
    static int starts[BLOCKS], source[BLOCKS], fetched[BLOCKS];
    uint64_t state = test_seed();
    for (int i = 0; i < BLOCKS; i++)
        starts[i] = i * 7919 % BLOCKS * 3 + test_between(&state, 0, 2);
    fill_ints(source, BLOCKS, 1);
    MPI_Datatype scattered = blocks_of(BLOCKS, starts, MPI_INT);
    MPI_Aint start = at(w, w->next, 0);

    MPI_Win_fence(0, w->win);
    MPI_Put(source, BLOCKS, MPI_INT, w->next, start, 1, scattered, w->win);
    MPI_Win_fence(0, w->win);
    MPI_Get_accumulate(source, BLOCKS, MPI_INT, fetched, BLOCKS, MPI_INT, w->next, start, 1,
                       scattered, MPI_SUM, w->win);
    MPI_Type_free(&scattered);
    MPI_Win_fence(0, w->win);
    expect_ints(fetched, BLOCKS, 1);
    for (int i = 0; i < BLOCKS; i++)
        EXPECT_EQ(own_int(w, starts[i]), 2 * source[i]);
}

/* No level merges with the next: each steps over a gap. */
WINDOW_CASE(twelve_levels_of_nesting, 8192, int)
{
    enum { LEVELS = 12, INTS = 1 << LEVELS };
    static int source[INTS];
    int steps[LEVELS], span = 1;
    MPI_Datatype type;
    MPI_Type_dup(MPI_INT, &type);
    for (int level = 0; level < LEVELS; level++) {
        MPI_Datatype inner = type;
        steps[level] = span + (level < 2 ? 0 : level - 1) % 2 + (level > 2);
        MPI_Type_create_hvector(2, 1, steps[level] * (MPI_Aint)sizeof(int), inner, &type);
        MPI_Type_free(&inner);
        span += steps[level];
    }
    fill_ints(source, INTS, 1);
    MPI_Win_fence(0, w->win);
    MPI_Put(source, INTS, MPI_INT, w->next, at(w, w->next, 0), 1, committed(type), w->win);
    MPI_Win_fence(0, w->win);
    for (int i = 0; i < INTS; i++) {
        int cell = 0;
        for (int level = 0; level < LEVELS; level++)
            cell += (i >> level & 1) * steps[level];
        EXPECT_EQ(own_int(w, cell), source[i]);
    }
    MPI_Type_free(&type);
}

/* The target is every other cell. All of it is fetched, and only its start is added to. */
WINDOW_CASE(a_fetch_may_have_a_short_origin, 12000, int)
{
    enum { MOST = 6000 };
    static int source[MOST], fetched[MOST + 1];
    const struct {
        int sent, length;
    } trials[] = {{0, 3}, {1, 2}, {2, 5}, {1, MOST}, {MOST - 1, MOST}};
    fill_ints(source, MOST, 100);
    for (int i = 0; i < 2 * COUNT_OF(trials); i++) {
        const int sent = trials[i / 2].sent, length = trials[i / 2].length;
        const MPI_Aint start = at(w, w->next, 0);
        MPI_Datatype alternate = vector_of(length, 1, 2, MPI_INT);
        fill_ints(w->base, 2 * MOST, 0);
        memset(fetched, -1, sizeof fetched);
        meet(w);
        MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
        if (i % 2) {
            MPI_Request request;
            MPI_Rget_accumulate(source, sent, MPI_INT, fetched, length + 1, MPI_INT, w->next, start,
                                1, alternate, MPI_SUM, w->win, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            EXPECT_EQ(fetched[length - 1], 2 * (length - 1));
        } else {
            MPI_Get_accumulate(source, sent, MPI_INT, fetched, length, MPI_INT, w->next, start, 1,
                               alternate, MPI_SUM, w->win);
        }
        MPI_Win_unlock(w->next, w->win);
        MPI_Type_free(&alternate);
        meet(w);
        for (int j = 0; j <= length; j++)
            EXPECT_EQ(fetched[j], j < length ? 2 * j : -1);
        for (int j = 0; j < 2 * MOST; j++)
            EXPECT_EQ(own_int(w, j), j % 2 || j / 2 >= sent ? j : j + source[j / 2]);
    }
}

WINDOW_CASE(empty_transfers_and_null_targets_change_nothing, 1, int)
{
    int one = 1, kept = 5;
    MPI_Datatype empty = vector_of(0, 1, 1, MPI_INT), hollow = vector_of(3, 0, 2, MPI_INT);
    const struct {
        int rank, count;
        MPI_Datatype type;
    } nothing[] = {{w->next, 0, MPI_INT},
                   {w->next, 2, empty},
                   {w->next, 2, hollow},
                   {MPI_PROC_NULL, 1, MPI_INT}};
    MPI_Aint start = at(w, w->next, 0);
    MPI_Win_lock_all(0, w->win);
    for (int i = 0; i < COUNT_OF(nothing); i++) {
        int rank = nothing[i].rank, count = nothing[i].count;
        MPI_Datatype type = nothing[i].type;
        MPI_Put(count ? &one : NULL, count, type, rank, start, count, type, w->win);
        MPI_Get(&kept, count, type, rank, start, count, type, w->win);
        MPI_Accumulate(&one, count, type, rank, start, count, type, MPI_SUM, w->win);
        MPI_Get_accumulate(&one, count, type, &kept, count, type, rank, start, count, type, MPI_SUM,
                           w->win);
    }
    MPI_Fetch_and_op(&one, &kept, MPI_INT, MPI_PROC_NULL, start, MPI_SUM, w->win);
    MPI_Compare_and_swap(&one, &(int){0}, &kept, MPI_INT, MPI_PROC_NULL, start, w->win);
    MPI_Win_unlock_all(w->win);
    meet(w);
    EXPECT_EQ(kept, 5);
    EXPECT_EQ(own_int(w, 0), 0);
    MPI_Type_free(&empty);
    MPI_Type_free(&hollow);
}

WINDOW_CASE(no_op_ignores_the_origin, 3, int)
{
    int fetched[3][3] = {{0}};
    MPI_Aint start = at(w, w->next, 0);
    fill_ints(w->base, 3, 10 * w->rank + 1);
    MPI_Win_fence(0, w->win);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, fetched[0], 3, MPI_INT, w->next, start, 3,
                       MPI_INT, MPI_NO_OP, w->win);
    MPI_Get_accumulate(NULL, -7, MPI_DOUBLE, fetched[1], 3, MPI_INT, w->next, start, 3, MPI_INT,
                       MPI_NO_OP, w->win);
    for (int i = 0; i < 3; i++)
        MPI_Fetch_and_op(NULL, &fetched[2][i], MPI_INT, w->next, at(w, w->next, i), MPI_NO_OP,
                         w->win);
    MPI_Win_fence(0, w->win);
    for (int i = 0; i < 3; i++)
        expect_ints(fetched[i], 3, 10 * w->next + 1);
    expect_ints(w->base, 3, 10 * w->rank + 1);
}
