/* A seeded random program, checked against a sequential model. TEST_OPERATIONS sets its length.
 *
 * After each round the origins tell each target what it must hold, and it looks with plain loads.
 * A lost update shows in the counters, reordered accumulates in a region or a fetched value, and
 * an early flush in a region that has yet to change. */
#include <stdio.h>

#include "tests/shim/actor.h"

enum { ROUNDS_PER_WINDOW = 8, LONGEST_ROUND = 1200 };
enum epoch { FENCE, POST_START, LOCK_ALL, SHARED_LOCKS, SHORT_LOCKS, EPOCHS };

struct stage {
    struct window w;
    struct actor *actors[ACTORS_PER_RANK];
    uint64_t common, own; /* random streams: the same on every rank, and this rank's */
};

static uint64_t digest(const char *region)
{
    uint64_t sum = 0, word;
    for (size_t i = 0; i < REGION_BYTES; i += sizeof word) {
        memcpy(&word, region + i, sizeof word);
        sum = (sum ^ sum >> 29 ^ word) * 0x9e3779b97f4a7c15U;
    }
    return sum;
}

struct claim {
    uint64_t digests[ACTORS_PER_RANK], counters[COUNTERS];
};

static void fill_claims(const struct stage *stage, struct claim *claims)
{
    memset(claims, 0, stage->w.ranks * sizeof *claims);
    for (int rank = 0; rank < stage->w.ranks; rank++)
        for (int i = 0; i < ACTORS_PER_RANK; i++) {
            claims[rank].digests[i] = digest(actor_region(stage->actors[i], rank));
            for (int c = 0; c < COUNTERS; c++)
                claims[rank].counters[c] += actor_counters(stage->actors[i], rank)[c];
        }
}

static void check_claims(const struct stage *stage, struct claim *claims, enum epoch epoch)
{
    const struct window *w = &stage->w;
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, claims, sizeof *claims, MPI_BYTE, w->comm);
    for (int c = 0; c < COUNTERS; c++) {
        uint64_t sum = 0;
        for (int rank = 0; rank < w->ranks; rank++)
            sum += claims[rank].counters[c];
        EXPECT(((uint64_t *)w->base)[c] == sum, "flavour %d, epoch %d: counter %d lacks an update",
               w->flavour, epoch, c);
    }
    for (int rank = 0; rank < w->ranks; rank++)
        for (int i = 0; i < ACTORS_PER_RANK; i++)
            EXPECT(digest((char *)w->base + region_start(rank, i)) == claims[rank].digests[i],
                   "flavour %d, epoch %d: the region of rank %d, thread %d is wrong", w->flavour,
                   epoch, rank, i);
    for (int i = 0; i < ACTORS_PER_RANK; i++)
        actor_settle(stage->actors[i]);
    meet(w);
}

static void open_epoch(const struct window *w, enum epoch epoch)
{
    if (epoch == FENCE)
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    if (epoch == POST_START) {
        MPI_Group all;
        MPI_Win_get_group(w->win, &all);
        MPI_Win_post(all, 0, w->win);
        MPI_Win_start(all, 0, w->win);
        MPI_Group_free(&all);
    }
    if (epoch == LOCK_ALL)
        MPI_Win_lock_all(0, w->win);
    for (int rank = 0; rank < w->ranks && epoch == SHARED_LOCKS; rank++)
        MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, w->win);
}

static void close_epoch(const struct window *w, enum epoch epoch)
{
    if (epoch == FENCE)
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    if (epoch == POST_START) {
        MPI_Win_complete(w->win);
        MPI_Win_wait(w->win);
    }
    if (epoch == LOCK_ALL)
        MPI_Win_unlock_all(w->win);
    for (int rank = 0; rank < w->ranks && epoch == SHARED_LOCKS; rank++)
        MPI_Win_unlock(rank, w->win);
}

static void run_short_locks(struct stage *stage, int operations)
{
    while (operations > 0) {
        int rank = test_between(&stage->own, 0, stage->w.ranks - 1);
        int count = test_between(&stage->own, 0, 1) ? 1 : test_between(&stage->own, 0, 60);
        bool exclusive = test_between(&stage->own, 0, 1);
        MPI_Win_lock(exclusive ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, rank, 0, stage->w.win);
        if (exclusive && count % 2 == 0)
            actor_add_unsafely(stage->actors[0], rank);
        actor_issue(stage->actors[0], rank, count < operations ? count : operations, true);
        MPI_Win_unlock(rank, stage->w.win);
        actor_settle(stage->actors[0]);
        operations -= count;
    }
}

static struct part {
    struct actor *actor;
    int operations;
    bool passive;
} parts[ACTORS_PER_RANK];

static void play(int thread)
{
    const struct part *part = &parts[thread];
    actor_issue(part->actor, ANY_RANK, part->operations, part->passive);
}

/* Returns how many operations this rank issued, which is the same on every rank. */
static long run_round(struct stage *stage)
{
    enum epoch epoch = test_between(&stage->common, 0, EPOCHS - 1);
    int threads = epoch == SHORT_LOCKS ? 1 : test_between(&stage->common, 1, ACTORS_PER_RANK);
    int operations = test_between(&stage->common, 1, LONGEST_ROUND);
    bool passive = epoch >= LOCK_ALL;
    bool by_flush = passive && epoch != SHORT_LOCKS && test_between(&stage->common, 0, 1);
    for (int i = 0; i < threads; i++)
        parts[i] = (struct part){stage->actors[i], operations, passive};

    open_epoch(&stage->w, epoch);
    if (epoch == SHORT_LOCKS)
        run_short_locks(stage, operations);
    else
        run_threads(threads, play);

    /* The claims are ready beforehand, so that they follow hard on the heels of the completion. */
    EXPECT_TRUE(stage->w.ranks > 0);
    struct claim claims[stage->w.ranks];
    fill_claims(stage, claims);
    if (by_flush) {
        for (int rank = 0; rank < stage->w.ranks; rank++)
            MPI_Win_flush(rank, stage->w.win);
        check_claims(stage, claims, epoch);
        close_epoch(&stage->w, epoch);
        meet(&stage->w);
    } else {
        close_epoch(&stage->w, epoch);
        check_claims(stage, claims, epoch);
    }
    return (long)threads * operations;
}

static long run_window(struct stage *stage)
{
    bool split = test_ranks > 2 && test_between(&stage->common, 0, 2) == 0;
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, split ? test_between(&stage->own, 0, 1) : 0,
                   test_between(&stage->own, 0, 99), &comm);
    stock_fill(&stage->own);
    stage->w = window_open(test_between(&stage->common, 0, FLAVOURS - 1), comm,
                           region_start(test_ranks, 0), 1);
    for (int i = 0; i < ACTORS_PER_RANK; i++)
        stage->actors[i] = actor_new(&stage->w, i, test_random(&stage->own));
    long operations = 0;
    for (int round = 0; round < ROUNDS_PER_WINDOW; round++)
        operations += run_round(stage);
    for (int i = 0; i < ACTORS_PER_RANK; i++)
        actor_free(stage->actors[i]);
    window_close(&stage->w);
    stock_free();
    MPI_Comm_free(&comm);
    return operations;
}

THREADED_CASE(random_program)
{
    struct stage stage = {.common = test_seed()};
    stage.own = test_random(&stage.common) + test_rank;
    long operations = 0;
    while (operations < test_setting("TEST_OPERATIONS", 80000))
        operations += test_ranks * run_window(&stage);
    if (test_rank == 0)
        printf("%ld operations\n", operations);
}
