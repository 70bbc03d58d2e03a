/* What the tests of messages and of reductions share. */
#ifndef FARSIDE_TESTS_ARMCI_SCOPES_H
#define FARSIDE_TESTS_ARMCI_SCOPES_H

#include "tests/armci/steps.h"

static inline int node_size(void) { return armci_domain_nprocs(ARMCI_DOMAIN_SMP, -1); }

/* Whether `rank` takes part when the caller names `scope`. */
static inline bool in_scope(int scope, int rank)
{
    if (scope == SCOPE_NODE)
        return rank / node_size() == test_rank / node_size();
    return scope == SCOPE_ALL || rank % node_size() == 0;
}

static inline int first_in_scope(int scope)
{
    return scope == SCOPE_NODE ? test_rank - test_rank % node_size() : 0;
}

static inline int last_in_scope(int scope)
{
    int rank = last_rank();
    while (!in_scope(scope, rank))
        rank--;
    return rank;
}

/* The ranks of the caller's parity, highest first, so that group and world ranks differ. */
static inline ARMCI_Group half_group(void)
{
    ARMCI_Group world, half;
    ARMCI_Group_get_world(&world);
    ARMCIX_Group_split(&world, test_rank % 2, -test_rank, &half);
    return half;
}

#endif
