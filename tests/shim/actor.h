/* One thread's share of the random program: it issues operations and predicts their effects.
 *
 * Every actor has a region of its own on every rank, so its operations there have one right
 * outcome whatever the others do. All actors also add to common counters. */
#ifndef FARSIDE_TESTS_SHIM_ACTOR_H
#define FARSIDE_TESTS_SHIM_ACTOR_H

#include "tests/shim/support.h"

enum { ACTORS_PER_RANK = 3, COUNTERS = 16 };

/* A rank's window is the counters, and then the regions. */
enum { COUNTER_BYTES = COUNTERS * sizeof(uint64_t), REGION_BYTES = 96 * 1024 };
static inline MPI_Aint region_start(int rank, int index)
{
    return COUNTER_BYTES + (MPI_Aint)(rank * ACTORS_PER_RANK + index) * REGION_BYTES;
}

/* The datatypes and source data that all actors draw on. */
void stock_fill(uint64_t *state);
void stock_free(void);

struct actor *actor_new(const struct window *w, int index, uint64_t seed);
void actor_free(struct actor *actor);

enum { ANY_RANK = -1 };
/* In a passive epoch it also flushes, and uses requests. */
void actor_issue(struct actor *actor, int rank, int operations, bool passive);
/* Adds to a counter by get and put, which is safe only under an exclusive lock. */
void actor_add_unsafely(struct actor *actor, int rank);
/* Call once every operation is complete: checks the values that they fetched. */
void actor_settle(struct actor *actor);

/* What its region on a rank must hold, and what it has added to that rank's counters. */
const char *actor_region(const struct actor *actor, int rank);
const uint64_t *actor_counters(const struct actor *actor, int rank);

#endif
