/* One actor of the shim's random program: draws operations, and checks their results. */
#include "tests/shim/actor.h"

#include "tests/shim/transfer.h"

/* A region is cut into lanes, each of one element type. The first is wide, for long transfers. */
enum { KINDS = 5, LANES = 16, LANE_BYTES = 2048, LANE_CELLS = 128, WIDE_CELLS = 16384 };
enum { SIZES = 5, VARIANTS = 6, MOST_PENDING = 256 };
_Static_assert(WIDE_CELLS * 4 + (LANES - 1) * LANE_BYTES <= REGION_BYTES, "the lanes must fit");
static const int lengths[SIZES] = {1, 2, 6, 24, 4800};

static struct kind {
    const struct element *element;
    char *source;
    struct shape shapes[SIZES][VARIANTS]; /* variant 0 is the element itself */
} kinds[KINDS];

/* Until the next flush, MPI allows a lane more gets after a get, more accumulates after an
 * accumulate, and nothing after a put. */
enum use { UNUSED, WRITTEN, READ, ACCUMULATED };

struct peer {
    char region[REGION_BYTES];
    uint64_t counters[COUNTERS];
    enum use uses[LANES];
};

struct pending {
    struct transfer transfer;
    char *expected, compare[8];
    MPI_Request request;
};

struct actor {
    const struct window *w;
    int index;
    uint64_t state;
    struct peer *peers;
    struct pending pending[MOST_PENDING];
    int pending_count;
};

static int size_count(const struct kind *kind) { return kind == kinds ? SIZES : SIZES - 1; }

void stock_fill(uint64_t *state)
{
    const MPI_Datatype types[KINDS] = {MPI_UINT32_T, MPI_UINT8_T, MPI_UINT64_T, MPI_DOUBLE,
                                       MPI_DOUBLE_INT};
    for (struct kind *kind = kinds; kind < kinds + KINDS; kind++) {
        const struct element *element = kind->element = element_of(types[kind - kinds]);
        kind->source = test_alloc((size_t)WIDE_CELLS * element->extent);
        element_fill(element, SUM, kind->source, WIDE_CELLS, state);
        for (int size = 0; size < size_count(kind); size++) {
            long span = size == SIZES - 1 ? WIDE_CELLS : LANE_CELLS;
            kind->shapes[size][0] = shape_plain(element, lengths[size]);
            for (int i = 1; i < VARIANTS; i++)
                kind->shapes[size][i] = shape_random(element, lengths[size], span, state);
        }
    }
}

void stock_free(void)
{
    for (struct kind *kind = kinds; kind < kinds + KINDS; kind++) {
        free(kind->source);
        for (int i = 0; i < size_count(kind) * VARIANTS; i++)
            shape_free(&kind->shapes[i / VARIANTS][i % VARIANTS]);
    }
}

struct actor *actor_new(const struct window *w, int index, uint64_t seed)
{
    struct actor *actor = test_alloc(sizeof *actor);
    actor->w = w;
    actor->index = index;
    actor->state = seed;
    actor->peers = test_alloc(w->ranks * sizeof *actor->peers);
    return actor;
}

void actor_free(struct actor *actor)
{
    free(actor->peers);
    free(actor);
}

const char *actor_region(const struct actor *actor, int rank) { return actor->peers[rank].region; }

const uint64_t *actor_counters(const struct actor *actor, int rank)
{
    return actor->peers[rank].counters;
}

static int pick(struct actor *actor, long choices)
{
    return test_between(&actor->state, 0, (int)choices - 1);
}

static void check(struct pending *pending)
{
    struct transfer *t = &pending->transfer;
    if (t->result)
        transfer_expect(t, "result", t->result, pending->expected, t->result_shape->span);
    free(t->result);
    t->result = NULL;
}

/* Results are checked before their requests are waited on: the flush alone must deliver them. */
static void settle(struct actor *actor, int rank, bool at_target)
{
    bool all_done = true;
    for (struct pending *p = actor->pending; p < actor->pending + actor->pending_count; p++) {
        if (rank == ANY_RANK || p->transfer.rank == rank) {
            check(p);
            MPI_Wait(&p->request, MPI_STATUS_IGNORE);
        }
        all_done &= !p->transfer.result && p->request == MPI_REQUEST_NULL;
    }
    if (all_done)
        actor->pending_count = 0;
    for (int peer = 0; peer < actor->w->ranks && at_target; peer++)
        if (rank == ANY_RANK || peer == rank)
            memset(actor->peers[peer].uses, 0, sizeof actor->peers[peer].uses);
}

void actor_settle(struct actor *actor) { settle(actor, ANY_RANK, true); }

static void flush(struct actor *actor, int rank)
{
    bool at_target = pick(actor, 3);
    if (rank == ANY_RANK)
        (at_target ? MPI_Win_flush_all : MPI_Win_flush_local_all)(actor->w->win);
    else
        (at_target ? MPI_Win_flush : MPI_Win_flush_local)(rank, actor->w->win);
    settle(actor, rank, at_target);
}

static void wait_for_one(struct actor *actor)
{
    struct pending *pending = &actor->pending[pick(actor, actor->pending_count)];
    if (pending->request != MPI_REQUEST_NULL) {
        MPI_Wait(&pending->request, MPI_STATUS_IGNORE);
        check(pending);
    }
}

static void add_to_counters(struct actor *actor, int rank)
{
    const uint64_t *values = (uint64_t *)kinds[2].source + pick(actor, WIDE_CELLS - COUNTERS);
    int first = pick(actor, COUNTERS), count = 1 + pick(actor, COUNTERS - first);
    MPI_Accumulate(values, count, MPI_UINT64_T, rank, at(actor->w, rank, first * 8), count,
                   MPI_UINT64_T, MPI_SUM, actor->w->win);
    for (int i = 0; i < count; i++)
        actor->peers[rank].counters[first + i] += values[i];
}

void actor_add_unsafely(struct actor *actor, int rank)
{
    MPI_Win win = actor->w->win;
    uint64_t value;
    MPI_Get(&value, 1, MPI_UINT64_T, rank, at(actor->w, rank, 0), 1, MPI_UINT64_T, win);
    MPI_Win_flush(rank, win);
    value++;
    MPI_Put(&value, 1, MPI_UINT64_T, rank, at(actor->w, rank, 0), 1, MPI_UINT64_T, win);
    MPI_Win_flush(rank, win);
    actor->peers[rank].counters[0]++;
}

static enum use use_of(enum call call)
{
    return call == PUT ? WRITTEN : call == GET ? READ : ACCUMULATED;
}

/* Products of doubles would come to round, and the reference does not. */
static bool allowed(const struct transfer *t, enum use use, bool room_for_result)
{
    return (use == UNUSED || (use != WRITTEN && use == use_of(t->call))) &&
           (room_for_result || !transfer_fetches(t)) && element_takes(t->element, t->op) &&
           !(t->call == ACCUMULATE && t->op == NO_OP) &&
           !(t->call == COMPARE_AND_SWAP && !element_swaps(t->element)) &&
           !(t->element->family == FLOATING && t->op == PROD);
}

/* Gives one buffer two roles where MPI allows that, which must not change the outcome. */
static void share_buffers(struct actor *actor, struct transfer *t)
{
    const size_t extent = t->element->extent;
    if (t->call == COMPARE_AND_SWAP && memcmp(t->compare, t->origin, extent) == 0 && pick(actor, 2))
        t->compare = t->origin;
    else if (t->call == COMPARE_AND_SWAP)
        t->compare = memcpy(t->result, t->compare, extent);
    else if (t->op == NO_OP) /* the origin is ignored */
        t->origin = t->result;
}

/* False if the draw is one that MPI does not allow just now. */
static bool try_transfer(struct actor *actor, int rank, bool passive)
{
    struct peer *peer = &actor->peers[rank];
    int lane = pick(actor, LANES);
    struct kind *kind = &kinds[lane % KINDS];
    int extent = kind->element->extent;
    struct transfer t = {.call = pick(actor, CALLS), .element = kind->element, .rank = rank};
    t.op = use_of(t.call) == ACCUMULATED ? pick(actor, OPERATIONS) : REPLACE;
    bool room = actor->pending_count < MOST_PENDING;
    if (!allowed(&t, peer->uses[lane], room))
        return false;
    peer->uses[lane] = use_of(t.call);

    bool single = t.call >= FETCH_AND_OP;
    int size = single ? 0 : lane == 0 && pick(actor, 50) == 0 ? SIZES - 1 : pick(actor, SIZES - 1);
    struct shape **shapes[] = {&t.origin_shape, &t.result_shape, &t.target_shape};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        *shapes[i] = &kind->shapes[size][single ? 0 : pick(actor, VARIANTS)];
    long cell = pick(actor, (lane ? LANE_CELLS : WIDE_CELLS) - t.target_shape->span + 1);
    long offset = (lane ? WIDE_CELLS * 4 + (lane - 1) * LANE_BYTES : 0) + cell * extent;
    t.displacement = at(actor->w, rank, region_start(actor->w->rank, actor->index) + offset);
    t.origin = kind->source + (long)pick(actor, WIDE_CELLS - t.origin_shape->span + 1) * extent;

    bool with_request = passive && room && !single && pick(actor, 4) == 0;
    struct pending unlisted, *pending = &unlisted;
    if (with_request || transfer_fetches(&t))
        pending = &actor->pending[actor->pending_count++];
    *pending = (struct pending){.request = MPI_REQUEST_NULL};
    if (transfer_fetches(&t)) {
        t.result = test_alloc(2 * t.result_shape->span * extent);
        pending->expected = t.result + t.result_shape->span * extent;
    }
    if (t.call == COMPARE_AND_SWAP)
        t.compare =
            memcpy(pending->compare, pick(actor, 2) ? peer->region + offset : t.origin, extent);
    transfer_model(&t, peer->region + offset, pending->expected);
    if (t.result && pick(actor, 3) == 0)
        share_buffers(actor, &t);
    pending->transfer = t;
    transfer_issue(&t, actor->w->win, with_request ? &pending->request : NULL);
    return true;
}

void actor_issue(struct actor *actor, int rank, int operations, bool passive)
{
    enum { TRIES = 20 };
    for (int i = 0; i < operations; i++) {
        int target = rank == ANY_RANK ? pick(actor, actor->w->ranks) : rank, tries = 0;
        while (tries < TRIES && !try_transfer(actor, target, passive))
            tries++;
        if (tries == TRIES || (pick(actor, 8) == 0 && ++i < operations))
            add_to_counters(actor, target);
        if (passive && pick(actor, 150) == 0)
            flush(actor, pick(actor, 2) ? target : rank);
        if (passive && actor->pending_count && pick(actor, 100) == 0)
            wait_for_one(actor);
    }
}
