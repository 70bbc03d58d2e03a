/* Every kernel of every instruction set that this processor has. Operands lie against pages that
 * fault, so a read outside a row is caught as surely as a write. */
#include "strided/kernel.h"
#include "tests/unit/arithmetic.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOM = 48 << 20, FENCE = 64 << 10, MARGIN = 128, MOST_INDEXED = 40 };

struct side {
    char *memory; /* ROOM bytes between fences */
    struct fs_rows rows;
    fs_offset index[MOST_INDEXED];
    char *low, *high; /* the rows, and a margin where there is room for one */
};

static struct side dst, src;
static char *before, *expected;

static char *fenced(void)
{
    char *all = mmap(NULL, ROOM + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(all != MAP_FAILED && mprotect(all + FENCE, ROOM, PROT_READ | PROT_WRITE) == 0);
    return all + FENCE;
}

static void set_up(void)
{
    dst.memory = fenced();
    src.memory = fenced();
    before = fenced();
    expected = fenced();
}

/* Rows are dense, spaced, descending, indexed with repeats, or all the same one. */
static void place(struct side *side, int64_t run, int count)
{
    const int64_t step = run + (one_in(2) ? 0 : between(1, 70));
    const int64_t strides[] = {step, step, step, -step, 0};
    const bool indexed = count <= MOST_INDEXED && one_in(3);
    side->rows = (struct fs_rows){NULL, ONE_OF(strides), indexed ? side->index : NULL};
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (int i = 0; i < count; i++) {
        if (indexed)
            side->index[i] = (between(0, count - 1) - count / 2) * step;
        low = fs_min(low, (intptr_t)fs_row(&side->rows, i));
        high = fs_max(high, (intptr_t)fs_row(&side->rows, i) + run);
    }
    const int64_t span = high - low, starts[] = {0, ROOM - span, MARGIN + between(0, 4200)};
    const int64_t start = ONE_OF(starts);
    side->rows.at = fs_at(side->memory, start - low);
    side->low = side->memory + fs_max(0, start - MARGIN);
    side->high = side->memory + fs_min(ROOM, start + span + MARGIN);
    randomise(side->low, side->high - side->low);
}

static void fill(const struct side *side, enum fs_element element, int64_t run, int count)
{
    for (int row = 0; element != FS_OPAQUE && row < count; row++)
        for (int64_t at = 0; at < run; at += element_size(element))
            element_random(element, fs_row(&side->rows, row) + at);
}

static void expect(enum fs_element element, enum fs_op op, int64_t run, int count,
                   const char *operand)
{
    for (int row = 0; row < count; row++) {
        char *to = expected + (fs_row(&dst.rows, row) - dst.low);
        const char *from = fs_row(&src.rows, row);
        if (element == FS_OPAQUE && op == FS_REPLACE)
            memcpy(to, from, run);
        else
            for (int64_t at = 0; at < run; at += element_size(element))
                element_apply(element, op, to + at, from + at, operand);
    }
}

static void trial(enum fs_element element, enum fs_op op, int64_t elements, int count)
{
    const int64_t run = elements * element_size(element);
    char unaligned[1 + FS_LARGEST_ELEMENT], *operand = unaligned + 1;
    element_random(element, operand);
    place(&dst, run, count);
    place(&src, run, count);
    fill(&dst, element, run, count);
    fill(&src, element, run, count);
    const size_t bytes = dst.high - dst.low;
    memcpy(before, dst.low, bytes);
    memcpy(expected, dst.low, bytes);
    expect(element, op, run, count, operand);

    for (int isa = FS_ISA_PORTABLE; isa <= (int)fs_isa_best(); isa++) {
        fs_kernels_select(isa);
        memcpy(dst.low, before, bytes);
        fs_kernel_for(element, op)(&dst.rows, &src.rows, run, count,
                                   op >= FS_COMPARE_SWAP ? operand : NULL);
        VERIFY(memcmp(dst.low, expected, bytes) == 0,
               "set %d, operator %d on %s: %d rows of %" PRId64 " bytes differ", isa, op,
               element_name(element), count, run);
    }
}

START_TEST(each_set_has_exactly_the_defined_operators)
{
    printf("instruction sets 0 to %d of 0 to %d\n", fs_isa_best(), FS_ISA_AVX512);
    fs_kernel_table *previous = NULL;
    for (int isa = FS_ISA_PORTABLE; isa <= (int)fs_isa_best(); isa++) {
        fs_kernels_select(isa);
        ck_assert_ptr_ne(fs_kernels, previous);
        previous = fs_kernels;
        for (int element = 0; element < FS_ELEMENTS; element++) {
            ck_assert_int_eq(fs_element_size[element], element_size(element));
            for (int op = 0; op < FS_OPS; op++)
                VERIFY((fs_kernel_for(element, op) != NULL) == is_defined(element, op),
                       "set %d, operator %d on %s", isa, op, element_name(element));
        }
    }
}
END_TEST

/* Lengths that leave every remainder of a vector, and some that take many vectors. */
START_TEST(every_operator_on_every_element)
{
    FOR_ROUNDS(1) {
        for (int element = 0; element < FS_ELEMENTS; element++) {
            for (int op = 0; op < FS_OPS; op++) {
                if (!is_defined(element, op))
                    continue;
                const int per_vector = (int)fs_max(4, 64 / element_size(element));
                for (int elements = 1; elements <= 2 * per_vector + 1; elements++)
                    trial(element, op, elements, between(1, 4));
                for (int i = 0; i < 6; i++) {
                    trial(element, op, i % 2 + 1, between(5, 2 * MOST_INDEXED));
                    trial(element, op, between(1, 5000 / element_size(element)), between(1, 2));
                }
            }
        }
    }
}
END_TEST

/* Each pattern meets a random one, which reaches subnormals, ties, overflow and NaNs. */
START_TEST(short_floats_of_every_pattern)
{
    enum { PATTERNS = 1 << 16, BYTES = 2 * PATTERNS };
    const enum fs_element elements[] = {FS_HALF, FS_BFLOAT16, FS_COMPLEX_HALF};
    const enum fs_element element = elements[_i];
    const char unused[FS_LARGEST_ELEMENT] = {0};
    FOR_ROUNDS(1) {
        for (enum fs_op op = FS_SUM; op <= FS_MIN && is_defined(element, op); op++) {
            for (int i = 0; i < PATTERNS; i++)
                ((uint16_t *)before)[i] = ((uint16_t *)expected)[i] = (uint16_t)i;
            randomise(src.memory, BYTES);
            for (int at = 0; at < BYTES; at += element_size(element))
                element_apply(element, op, expected + at, src.memory + at, unused);
            for (int isa = FS_ISA_PORTABLE; isa <= (int)fs_isa_best(); isa++) {
                fs_kernels_select(isa);
                memcpy(dst.memory, before, BYTES);
                fs_kernel_for(element, op)(&(struct fs_rows){.at = dst.memory},
                                           &(struct fs_rows){.at = src.memory}, BYTES, 1, NULL);
                VERIFY(memcmp(dst.memory, expected, BYTES) == 0, "set %d, operator %d on %s", isa,
                       op, element_name(element));
            }
        }
    }
}
END_TEST

START_TEST(copies_of_every_length)
{
    FOR_ROUNDS(2) {
        for (int run = 1; run <= 4200; run++)
            trial(FS_OPAQUE, FS_REPLACE, run, between(1, run < 300 ? 2 * MOST_INDEXED : 4));
        for (int run = 8192; run <= 1 << 19; run *= 2)
            for (int near = -1; near <= 1; near++)
                trial(FS_OPAQUE, FS_REPLACE, run + near, between(1, 3));
    }
}
END_TEST

START_TEST(transfers_that_outgrow_the_caches)
{
    FOR_ROUNDS(1) {
        for (int rows = 1; rows <= 1 << 16; rows *= 16)
            trial(FS_OPAQUE, FS_REPLACE, (12 << 20) / rows + between(0, 9), rows);
        trial(FS_DOUBLE, FS_SUM, 1024, 256);
        trial(FS_DOUBLE, FS_ADD_SCALED, 1 << 18, 1);
    }
}
END_TEST

void add_kernels(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, each_set_has_exactly_the_defined_operators);
    tcase_add_test(tests, every_operator_on_every_element);
    tcase_add_loop_test(tests, short_floats_of_every_pattern, 0, 3);
    tcase_add_test(tests, copies_of_every_length);
    tcase_add_test(tests, transfers_that_outgrow_the_caches);
}
