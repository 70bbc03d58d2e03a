/* A seeded random program of active-target epochs on two windows, with passive ones in between.
 *
 * Every rank follows the whole program in a model, so no other call has to synchronise them. They
 * dawdle at random, and each stores to its window just before it opens an epoch and loads from it
 * just after. An operation that lands outside its epoch therefore shows. */
#include "tests/shim/support.h"

enum { MOST_RANKS = 8, CELLS = 4, WINDOWS = 2, ROUNDS_PER_WINDOW = 40 };
enum use { UNUSED, PUT, SUM, GET, USES };

/* A cell is `length` ints that all have the same value. */
struct model {
    struct window w;
    int length;
    int cells[MOST_RANKS][CELLS];
    int *buffers; /* a cell for each of the others', to send from or fetch into */
    bool fetched[MOST_RANKS][CELLS];
    bool reaches[MOST_RANKS][MOST_RANKS]; /* by origin and target, in this round */
};

static uint64_t common, own; /* random streams: the same on every rank, and this rank's */

static bool one_in(int count, uint64_t *stream) { return test_between(stream, 1, count) == 1; }

static void dawdle(void)
{
    if (one_in(24, &own))
        sleep_milliseconds(1);
}

static int *own_cell(const struct model *m, int cell)
{
    return (int *)m->w.base + cell * m->length;
}

static int *buffer_for(const struct model *m, int rank, int cell)
{
    return m->buffers + (rank * CELLS + cell) * m->length;
}

static int *filled(const struct model *m, int *cell, int value)
{
    for (int i = 0; i < m->length; i++)
        cell[i] = value;
    return cell;
}

static void expect_cell(const struct model *m, const int *found, int rank, int cell)
{
    for (int i = m->length - 1; i >= 0; i--)
        EXPECT(found[i] == m->cells[rank][cell],
               "flavour %d: cell %d of rank %d is wrong, %d and not %d", m->w.flavour, cell, rank,
               found[i], m->cells[rank][cell]);
}

static void plan_round(struct model *m)
{
    const int rarity = test_between(&common, 1, 4);
    for (int origin = 0; origin < m->w.ranks; origin++)
        for (int target = 0; target < m->w.ranks; target++)
            m->reaches[origin][target] = one_in(rarity, &common);
}

static void store(struct model *m)
{
    dawdle();
    for (int rank = 0; rank < m->w.ranks; rank++)
        for (int cell = 0; cell < CELLS; cell++) {
            m->cells[rank][cell] = test_between(&common, 0, 1 << 20);
            if (rank == m->w.rank)
                filled(m, own_cell(m, cell), m->cells[rank][cell]);
        }
}

static void check_own(const struct model *m)
{
    for (int cell = CELLS - 1; cell >= 0; cell--)
        expect_cell(m, own_cell(m, cell), m->w.rank, cell);
}

static void check_fetched(struct model *m)
{
    for (int rank = 0; rank < m->w.ranks; rank++)
        for (int cell = 0; cell < CELLS; cell++)
            if (m->fetched[rank][cell])
                expect_cell(m, buffer_for(m, rank, cell), rank, cell);
    memset(m->fetched, 0, sizeof m->fetched);
}

static void issue(struct model *m, enum use use, int rank, int cell, int value)
{
    int *buffer = filled(m, buffer_for(m, rank, cell), value);
    const MPI_Aint where = at(&m->w, rank, cell * m->length);
    const int count = m->length;
    if (use == PUT)
        MPI_Put(buffer, count, MPI_INT, rank, where, count, MPI_INT, m->w.win);
    else if (use == SUM)
        MPI_Accumulate(buffer, count, MPI_INT, rank, where, count, MPI_INT, MPI_SUM, m->w.win);
    else
        MPI_Get(buffer, count, MPI_INT, rank, where, count, MPI_INT, m->w.win);
    m->fetched[rank][cell] = use == GET;
}

/* In an epoch a cell has one use, and at most one put. */
static void operate(struct model *m, bool only_reads)
{
    for (int rank = 0; rank < m->w.ranks; rank++)
        for (int cell = 0; cell < CELLS; cell++) {
            enum use use = only_reads ? GET : test_between(&common, UNUSED, USES - 1);
            for (int origin = 0; origin < m->w.ranks && use != UNUSED; origin++) {
                if (!m->reaches[origin][rank] || one_in(3, &common))
                    continue;
                const int value = test_between(&common, -99, -1);
                if (origin == m->w.rank)
                    issue(m, use, rank, cell, value);
                if (use != GET)
                    m->cells[rank][cell] = value + (use == SUM ? m->cells[rank][cell] : 0);
                use = use == PUT ? UNUSED : use;
            }
        }
    dawdle();
}

static int maybe(int assertion, uint64_t *stream) { return one_in(4, stream) ? 0 : assertion; }

/* A read needs no barrier before it if a fence has ended the last epoch. */
static void passive_round(struct model *m, bool only_reads)
{
    if (!only_reads)
        meet(&m->w);
    plan_round(m);
    const int assertion = one_in(2, &common) ? MPI_MODE_NOCHECK : 0;
    const bool at_once = one_in(2, &own);
    if (at_once)
        MPI_Win_lock_all(assertion, m->w.win);
    for (int rank = 0; rank < m->w.ranks && !at_once; rank++)
        MPI_Win_lock(MPI_LOCK_SHARED, rank, assertion, m->w.win);
    operate(m, only_reads);
    for (int rank = 0; rank < m->w.ranks && !at_once; rank++)
        MPI_Win_unlock(rank, m->w.win);
    if (at_once)
        MPI_Win_unlock_all(m->w.win);
    check_fetched(m);
    meet(&m->w);
    check_own(m);
}

/* Several epochs may follow one another, with one fence between two. */
static void fence_round(struct model *models, int count)
{
    for (struct model *m = models; m < models + count; m++) {
        store(m);
        MPI_Win_fence(maybe(MPI_MODE_NOPRECEDE, &common), m->w.win);
    }
    for (int left = test_between(&common, 0, 2); left >= 0; left--) {
        for (struct model *m = models; m < models + count; m++) {
            plan_round(m);
            operate(m, false);
        }
        for (struct model *m = models; m < models + count; m++) {
            const int last = maybe(MPI_MODE_NOSUCCEED, &common) | maybe(MPI_MODE_NOPUT, &own);
            MPI_Win_fence((left ? 0 : last) | maybe(MPI_MODE_NOSTORE, &own), m->w.win);
            check_fetched(m);
        }
    }
    for (struct model *m = models; m < models + count; m++)
        check_own(m);
    if (one_in(2, &common))
        passive_round(models, true);
}

static MPI_Group partners(const struct model *m, bool as_origin)
{
    int ranks[MOST_RANKS], count = 0;
    for (int rank = 0; rank < m->w.ranks; rank++)
        if (as_origin ? m->reaches[m->w.rank][rank] : m->reaches[rank][m->w.rank])
            ranks[count++] = rank;
    MPI_Group all, group;
    MPI_Win_get_group(m->w.win, &all);
    MPI_Group_incl(all, count, ranks, &group);
    MPI_Group_free(&all);
    return group;
}

static void call_with(int (*call)(MPI_Group, int, MPI_Win), MPI_Group group, int assertion,
                      MPI_Win win)
{
    call(group, assertion, win);
    if (group != MPI_GROUP_EMPTY)
        MPI_Group_free(&group);
}

static void post_round(struct model *models, int count)
{
    for (struct model *m = models; m < models + count; m++) {
        const int assertion = one_in(8, &common) ? MPI_MODE_NOCHECK : 0;
        plan_round(m);
        store(m);
        call_with(MPI_Win_post, partners(m, false), assertion, m->w.win);
        if (assertion)
            meet(&m->w);
        call_with(MPI_Win_start, partners(m, true), assertion, m->w.win);
        operate(m, false);
    }
    for (struct model *m = models; m < models + count; m++) {
        MPI_Win_complete(m->w.win);
        check_fetched(m);
    }
    for (struct model *m = models; m < models + count; m++) {
        int done = false;
        if (one_in(4, &own))
            MPI_Win_test(m->w.win, &done);
        if (!done)
            MPI_Win_wait(m->w.win);
        check_own(m);
    }
}

static void run_windows(int length)
{
    static const enum flavour flavours[] = {ON_HEAP, ON_ALLOC_MEM, ALLOCATED, DYNAMIC};
    struct model models[WINDOWS] = {0};
    for (struct model *m = models; m < models + WINDOWS; m++) {
        m->length = m == models ? length : 1;
        m->w = window_open(flavours[test_between(&common, 0, COUNT_OF(flavours) - 1)],
                           MPI_COMM_WORLD, CELLS * m->length, sizeof(int));
        m->buffers = test_alloc(sizeof(int) * m->w.ranks * CELLS * m->length);
    }
    for (int round = 0; round < (length > 10000 ? 4 : ROUNDS_PER_WINDOW); round++) {
        const int first = one_in(4, &common), count = first || one_in(2, &common) ? 1 : WINDOWS;
        const int kind = test_between(&common, 0, 4);
        if (kind == 0)
            passive_round(models + first, false);
        else
            (kind % 2 ? fence_round : post_round)(models + first, count);
    }
    for (struct model *m = models; m < models + WINDOWS; m++) {
        window_close(&m->w);
        free(m->buffers);
    }
}

/* TEST_OPERATIONS sets its length. The longest cells go in bulk, and exhaust the credit. */
CASE(random_epochs)
{
    static const int lengths[] = {1, 1, 1, 40, 40, 5000, 5000, 150000};
    EXPECT_TRUE(test_ranks <= MOST_RANKS);
    common = test_seed();
    own = test_random(&common) + test_rank;
    const int longest = (int)test_setting("TEST_LONGEST_CELL", INT32_MAX);
    for (long i = 0; i < test_setting("TEST_OPERATIONS", 80000) / 10000; i++) {
        const int length = lengths[i % COUNT_OF(lengths)];
        run_windows(length < longest ? length : longest);
    }
}

/* MPI would allow this to hang. Between nodes it does not, since no origin waits for an opening. */
CASE(an_origin_runs_ahead_of_its_target)
{
    struct window w = window_open(ALLOCATED, MPI_COMM_WORLD, 1, sizeof(int));
    const int one = 1;
    if (w.rank == 0) {
        call_with(MPI_Win_start, group_of(&w, 1), 0, w.win);
        add_int(&w, &one, 1, 0);
        MPI_Win_complete(w.win);
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win);
        add_int(&w, &one, 1, 0);
    }
    meet(&w);
    if (w.rank == 1) {
        sleep_milliseconds(5);
        EXPECT_EQ(own_int(&w, 0), 0);
        call_with(MPI_Win_post, group_of(&w, 0), 0, w.win);
        MPI_Win_wait(w.win);
        EXPECT_EQ(own_int(&w, 0), 1);
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win);
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
    EXPECT_EQ(own_int(&w, 0), 2 * w.rank);
    window_close(&w);
}
