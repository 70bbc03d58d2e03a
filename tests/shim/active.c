/* Active-target epochs: fence, and post, start, complete, wait. */
#include "tests/shim/support.h"

enum { INTS = 20000 };

WINDOW_CASE(fences_with_every_assertion, 2, int)
{
    int value = w->rank + 1, fetched = 0;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    put_int(w, &value, w->next, 0);
    MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPUT, w->win);
    EXPECT_EQ(own_int(w, 0), w->previous + 1);
    MPI_Get(&fetched, 1, MPI_INT, w->next, at(w, w->next, 0), 1, MPI_INT, w->win);
    MPI_Win_fence(MPI_MODE_NOSTORE, w->win);
    EXPECT_EQ(fetched, value);
    for (int rank = 0; rank < w->ranks; rank++)
        add_int(w, &value, rank, 1);
    MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOSUCCEED, w->win);
    EXPECT_EQ(own_int(w, 1), w->ranks * (w->ranks + 1) / 2);
    MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED, w->win);
}

/* Rank 0 is late, and stores just before it opens its window: an early access would be lost. */
static void arrive_late(struct window *w)
{
    if (w->rank == 0)
        sleep_milliseconds(5);
    *(int *)w->base = 100;
}

WINDOW_CASE(an_opening_fence_waits_for_the_target, 1, int)
{
    arrive_late(w);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    add_int(w, &w->ranks, w->next, 0);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    EXPECT_EQ(own_int(w, 0), 100 + w->ranks);
}

WINDOW_CASE(an_opening_fence_holds_back_loads_too, 1, int)
{
    MPI_Aint size = 0;
    volatile int *first;
    if (w->flavour == ALLOCATED_SHARED)
        MPI_Win_shared_query(w->win, 0, &size, &(int){0}, &first);
    arrive_late(w);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    EXPECT_EQ(size > 0 ? *first : own_int(w, 0), 100);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
}

static void post_to(const struct window *w, int origin, int assertion)
{
    MPI_Group group = group_of(w, origin);
    MPI_Win_post(group, assertion, w->win);
    MPI_Group_free(&group);
}

static void start_on(const struct window *w, int target, int assertion)
{
    MPI_Group group = group_of(w, target);
    MPI_Win_start(group, assertion, w->win);
    MPI_Group_free(&group);
}

WINDOW_CASE(a_start_waits_for_the_post, 1, int)
{
    for (int round = 0; round < 2 && w->ranks > 1; round++) {
        if (w->rank == 1) {
            start_on(w, 0, 0);
            add_int(w, &w->ranks, 0, 0);
            MPI_Win_complete(w->win);
        } else if (w->rank == 0) {
            arrive_late(w);
            post_to(w, 1, 0);
            MPI_Win_wait(w->win);
            EXPECT_EQ(own_int(w, 0), 100 + w->ranks);
        }
    }
}

static void open_ring(const struct window *w, bool by_fence)
{
    if (by_fence) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    } else {
        post_to(w, w->previous, 0);
        start_on(w, w->next, 0);
    }
}

static void close_ring(const struct window *w, bool by_fence)
{
    if (by_fence) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    } else {
        MPI_Win_complete(w->win);
        MPI_Win_wait(w->win);
    }
}

WINDOW_CASE(a_target_may_overwrite_once_its_epoch_ends, INTS, int)
{
    static int fetched[INTS];
    for (int round = 0; round < 4; round++) {
        fill_ints(w->base, INTS, round + w->rank);
        open_ring(w, round % 2);
        MPI_Get(fetched, INTS, MPI_INT, w->next, at(w, w->next, 0), INTS, MPI_INT, w->win);
        close_ring(w, round % 2);
        memset(w->base, -1, w->bytes);
        expect_ints(fetched, INTS, round + w->next);
    }
}

WINDOW_CASE(one_window_alternates_between_kinds_of_epoch, INTS, int)
{
    static int source[INTS];
    for (int round = 0; round < 8; round++) {
        bool passive = round % 4 == 2, by_fence = round % 2;
        fill_ints(source, INTS, 10 * round + w->rank);
        if (passive) {
            meet(w);
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->next, 0, w->win);
        } else {
            open_ring(w, by_fence);
        }
        MPI_Put(source, INTS, MPI_INT, w->next, at(w, w->next, 0), INTS, MPI_INT, w->win);
        if (passive) {
            MPI_Win_unlock(w->next, w->win);
            meet(w);
        } else {
            close_ring(w, by_fence);
        }
        expect_ints(w->base, INTS, 10 * round + w->previous);
    }
}

/* A fence opens an epoch only if an operation follows it, so it needs no MPI_MODE_NOSUCCEED. */
WINDOW_CASE(other_epochs_may_follow_a_plain_fence, 1, int)
{
    MPI_Win_fence(0, w->win);
    add_int(w, &w->ranks, w->next, 0);
    MPI_Win_fence(0, w->win);
    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    EXPECT_EQ(take_ticket(w, w->next, 0), w->ranks);
    MPI_Win_unlock(w->next, w->win);
    MPI_Win_fence(0, w->win);
    open_ring(w, false);
    add_int(w, &w->ranks, w->next, 0);
    close_ring(w, false);
    EXPECT_EQ(own_int(w, 0), 2 * w->ranks + 1);
}

WINDOW_CASE(posts_and_starts_with_every_assertion, 1, int)
{
    static const int assertions[] = {MPI_MODE_NOCHECK,
                                     MPI_MODE_NOSTORE,
                                     MPI_MODE_NOCHECK,
                                     MPI_MODE_NOPUT,
                                     MPI_MODE_NOCHECK | MPI_MODE_NOPUT,
                                     0};
    for (int i = 0, adds = 0; i < COUNT_OF(assertions); i++) {
        int old = -1, unchecked = assertions[i] & MPI_MODE_NOCHECK;
        bool add = !(assertions[i] & MPI_MODE_NOPUT);
        post_to(w, w->previous, assertions[i]);
        if (unchecked)
            meet(w);
        start_on(w, w->next, unchecked);
        MPI_Fetch_and_op(&(int){1}, &old, MPI_INT, w->next, at(w, w->next, 0),
                         add ? MPI_SUM : MPI_NO_OP, w->win);
        close_ring(w, false);
        EXPECT_EQ(old, adds);
        adds += add;
        EXPECT_EQ(own_int(w, 0), adds);
    }
}

/* Everyone starts on everyone, itself included, and leaves some targets untouched. */
WINDOW_CASE(whole_and_empty_groups, 1, int)
{
    const int one = 1;
    MPI_Group all;
    MPI_Win_get_group(w->win, &all);
    for (int round = 0; round < 2 * w->ranks; round++) {
        MPI_Win_post(all, 0, w->win);
        MPI_Win_start(all, 0, w->win);
        add_int(w, &one, round % w->ranks, 0);
        close_ring(w, false);
        EXPECT_EQ(own_int(w, 0), (round + w->ranks - w->rank) / w->ranks * w->ranks);
        MPI_Win_post(MPI_GROUP_EMPTY, 0, w->win);
        MPI_Win_start(MPI_GROUP_EMPTY, 0, w->win);
        close_ring(w, false);
    }
    MPI_Group_free(&all);
}

WINDOW_CASE(test_reports_the_end_of_an_exposure, 1, int)
{
    int done = 1;
    post_to(w, w->previous, 0);
    MPI_Win_test(w->win, &done);
    EXPECT_EQ(done, 0);
    meet(w);
    start_on(w, w->next, 0);
    put_int(w, &w->ranks, w->next, 0);
    MPI_Win_complete(w->win);
    while (!done)
        MPI_Win_test(w->win, &done);
    EXPECT_EQ(own_int(w, 0), w->ranks);
}

/* Rank 0 visits the others from the top down, while all their posts are already on the way. */
WINDOW_CASE(a_post_matches_only_a_start_that_names_it, 1, int)
{
    if (w->rank == 0) {
        for (int rank = w->ranks - 1; rank > 0; rank--) {
            start_on(w, rank, 0);
            add_int(w, &rank, rank, 0);
            MPI_Win_complete(w->win);
        }
        return;
    }
    sleep_milliseconds(2 * w->rank);
    *(int *)w->base = 100;
    post_to(w, 0, 0);
    MPI_Win_wait(w->win);
    EXPECT_EQ(own_int(w, 0), 100 + w->rank);
}
