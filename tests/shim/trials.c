/* Every operator on every type, and random datatypes, against the reference.
 *
 * All ranks draw the same trials and aim them at their next neighbour, so each knows what its own
 * window must hold. Trials get separate slots, and a whole batch shares one epoch. */
#include "tests/shim/transfer.h"

enum { WINDOW_BYTES = 1 << 20, BATCH = 400, GUARD = 2, WIDEST_ELEMENT = 32 };

struct trial {
    struct transfer transfer;
    struct shape origin, result, target;
    char *slot, *expected_slot, *expected_result;
    long slot_length;
};

static struct {
    struct window w;
    uint64_t state;
    struct trial trials[BATCH];
    int count;
    size_t used;
} batch;

static char *random_values(const struct transfer *t, long count)
{
    char *values = test_alloc(count * t->element->extent);
    element_fill(t->element, t->op, values, count, &batch.state);
    return values;
}

static char *copy_of(const struct transfer *t, const char *values, long count)
{
    return memcpy(test_alloc(count * t->element->extent), values, count * t->element->extent);
}

static void check(struct trial *trial)
{
    struct transfer *t = &trial->transfer;
    transfer_expect(t, "target", trial->slot, trial->expected_slot, trial->slot_length);
    transfer_expect(t, "result", t->result, trial->expected_result, trial->result.span);
    void *buffers[] = {t->origin, t->result, t->compare, trial->expected_slot,
                       trial->expected_result};
    for (int i = 0; i < COUNT_OF(buffers); i++)
        free(buffers[i]);
    shape_free(&trial->origin);
    shape_free(&trial->result);
    shape_free(&trial->target);
}

static void run_batch(void)
{
    MPI_Request requests[BATCH];
    MPI_Status statuses[BATCH];
    int pending = 0;
    meet(&batch.w);
    MPI_Win_lock_all(0, batch.w.win);
    for (int i = 0; i < batch.count; i++) {
        struct trial *trial = &batch.trials[i];
        bool with_request = test_between(&batch.state, 0, 2) == 0;
        transfer_issue(&trial->transfer, batch.w.win, with_request ? &requests[pending++] : NULL);
        /* A program may free a type while an operation that uses it is pending. */
        shape_free_type(&trial->origin);
        shape_free_type(&trial->result);
        shape_free_type(&trial->target);
    }
    MPI_Waitall(pending, requests, statuses);
    MPI_Win_unlock_all(batch.w.win);
    meet(&batch.w);
    for (int i = 0; i < batch.count; i++)
        check(&batch.trials[i]);
    batch.count = 0;
    batch.used = 0;
}

static struct shape draw_shape(const struct element *element, int length, bool derived)
{
    if (!derived || test_between(&batch.state, 0, 4) == 0)
        return shape_plain(element, length);
    return shape_random(element, length, length < 100 ? 1000 : 4 * length, &batch.state);
}

static void add_trial(enum call call, const struct element *element, enum operation op, int length,
                      bool derived)
{
    struct shape target = draw_shape(element, length, derived);
    long slot_length = target.span + 2 * GUARD;
    size_t room = (slot_length * element->extent / WIDEST_ELEMENT + 2) * WIDEST_ELEMENT;
    if (batch.count == BATCH || batch.used + room > WINDOW_BYTES)
        run_batch();
    /* An element need only be aligned as its first part is. */
    size_t start = batch.used;
    if (element->family == COMPLEX && test_between(&batch.state, 0, 1))
        start += element->parts[0].size;
    batch.used += room;

    struct trial *trial = &batch.trials[batch.count++];
    struct transfer *t = &trial->transfer;
    *trial = (struct trial){.target = target, .slot_length = slot_length};
    trial->origin = draw_shape(element, length, derived);
    trial->result = draw_shape(element, length, derived);
    *t = (struct transfer){.call = call,
                           .op = op,
                           .element = element,
                           .rank = batch.w.next,
                           .origin_shape = &trial->origin,
                           .result_shape = &trial->result,
                           .target_shape = &trial->target};
    t->displacement = at(&batch.w, t->rank, (MPI_Aint)start + GUARD * element->extent);
    t->origin = random_values(t, trial->origin.span);
    t->result = random_values(t, trial->result.span);
    trial->expected_result = copy_of(t, t->result, trial->result.span);
    trial->slot = (char *)batch.w.base + start;
    element_fill(element, op, trial->slot, slot_length, &batch.state);
    trial->expected_slot = copy_of(t, trial->slot, slot_length);
    char *model = trial->expected_slot + GUARD * element->extent;
    t->compare = test_between(&batch.state, 0, 1) ? copy_of(t, model, 1) : random_values(t, 1);
    transfer_model(t, model, trial->expected_result);
}

static void run_trials(void (*draw)(const struct element *elements, int count))
{
    int count;
    const struct element *elements = all_elements(&count);
    batch.state = test_seed();
    for (enum flavour flavour = 0; flavour < FLAVOURS; flavour++) {
        batch.w = window_open(flavour, MPI_COMM_WORLD, WINDOW_BYTES, 1);
        draw(elements, count);
        run_batch();
        window_close(&batch.w);
    }
}

static void draw_operators(const struct element *elements, int count)
{
    for (const struct element *element = elements; element < elements + count; element++) {
        for (enum operation op = 0; op < OPERATIONS; op++) {
            if (!element_takes(element, op))
                continue;
            /* Up to 70 elements reach both the vector loop of a kernel and its tail. */
            if (op != NO_OP)
                add_trial(ACCUMULATE, element, op, test_between(&batch.state, 1, 70), false);
            add_trial(GET_ACCUMULATE, element, op, test_between(&batch.state, 1, 20), false);
            add_trial(FETCH_AND_OP, element, op, 1, false);
        }
        add_trial(PUT, element, REPLACE, 3, false);
        add_trial(GET, element, NO_OP, 3, false);
        for (int i = 0; i < 3 && element_swaps(element); i++)
            add_trial(COMPARE_AND_SWAP, element, REPLACE, 1, false);
    }
}

CASE(every_operator_on_every_type) { run_trials(draw_operators); }

/* MPICH 4.0 gives every type that is built from MPIX_C_FLOAT16 an extent of 0. */
static bool library_builds_on(const struct element *element)
{
    MPI_Datatype spaced = vector_of(2, 1, 2, element->type);
    MPI_Aint lower, extent;
    MPI_Type_get_extent(spaced, &lower, &extent);
    MPI_Type_free(&spaced);
    return extent > 0;
}

static void draw_datatypes(const struct element *elements, int count)
{
    static const int lengths[] = {1, 2, 4, 6, 12, 24, 36, 48, 60, 72};
    for (int i = 0; i < test_setting("TEST_DATATYPES", 150); i++) {
        const struct element *element = &elements[test_between(&batch.state, 0, count - 1)];
        enum call call = test_between(&batch.state, PUT, GET_ACCUMULATE);
        enum operation op;
        do
            op = test_between(&batch.state, 0, OPERATIONS - 1);
        while (!element_takes(element, op) || (op == NO_OP && call == ACCUMULATE));
        /* The long ones outgrow a buffer, and are cut in the middle of the type. */
        int length = i % 50 ? lengths[test_between(&batch.state, 0, COUNT_OF(lengths) - 1)] : 7200;
        add_trial(call, element, op, length, library_builds_on(element));
    }
}

CASE(random_datatypes) { run_trials(draw_datatypes); }
