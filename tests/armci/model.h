/* A seeded random program, checked against a sequential model.
 *
 * An actor has a slice to itself in each region of each rank, and a private copy to which it
 * applies the same transfers in program order. A thread plays several actors by turns, and so has
 * several transfers open on one allocation. All actors also update each rank's commons, where only
 * the totals can be predicted. */
#ifndef FARSIDE_TESTS_ARMCI_MODEL_H
#define FARSIDE_TESTS_ARMCI_MODEL_H

#include "tests/armci/transfer.h"

enum { REGIONS = TYPES + 1, TALLIES = 300, MUTEXES = 2 };

/* An allocation that holds numbers of one type, on a group that changes from time to time. */
struct region {
    int type, slice_bytes;
    ARMCI_Group group;
    char **block; /* by world rank; NULL unless both that rank and the caller are members */
};

struct commons {
    long tally[TALLIES];   /* accumulated */
    long tickets;          /* fetched and added */
    long guarded[MUTEXES]; /* read and rewritten under a mutex */
};

struct slice {
    char *model, *buffer, *expected;
    /* Nothing else touches a slice while a non-blocking transfer to it is open. */
    bool open;
    struct transfer transfer;
    struct ticket ticket;
};

struct actor {
    int id;
    uint64_t random;
    struct slice *slices;  /* by rank, then by region */
    struct commons *added; /* by rank: this actor's share of the totals */
    long *last_ticket;     /* by rank */
};

extern struct region regions[REGIONS];
extern void **commons;

static inline struct slice *slice_of(struct actor *actor, int rank, int region)
{
    return &actor->slices[rank * REGIONS + region];
}

/* One random operation. */
void actor_step(struct actor *actor);
/* Completes every open transfer, locally. */
void actor_settle(struct actor *actor);

#endif
