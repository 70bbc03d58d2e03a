/* What the ARMCI test programs share: allocations, the ring of ranks, and checks of data. */
#ifndef FARSIDE_TESTS_ARMCI_SUPPORT_H
#define FARSIDE_TESTS_ARMCI_SUPPORT_H

#include "tests/harness/harness.h"
#include "tests/harness/process.h"

#include <armci.h>
#include <armcix.h>
#include <stdlib.h>
#include <string.h>

#if !defined(ARMCI_FARSIDE) || !defined(FARSIDE_ARMCIX_H) || !defined(FARSIDE_MESSAGE_H)
#error "another ARMCI's header comes before Farside's on the include path"
#endif

enum { KIB = 1024, MIB = 1024 * 1024 };
#define GIB (1024L * MIB)

/* Element `index` of `rank`'s block, taken as an array of `type`. */
#define AT(type, blocks, rank, index) ((type *)(blocks)[rank] + (index))
#define MINE(type, blocks) AT(type, blocks, armci_msg_me(), 0)

/* Collective. Blocks start as zeros, and everything issued is complete before they are freed. */
void **blocks_new(size_t bytes);
void blocks_free(void **blocks);
/* Room for one pointer from each rank. */
void **pointers_new(void);

/* The rank `distance` places after the caller, going round. */
int rank_at(int distance);
int last_rank(void);
int world_sum(int value);

long fetch_and_add(long *remote, int increment, int proc);
/* Collective: fails unless the ranks' `count` tickets each are together 0, 1, 2 and so on. */
void expect_unique_tickets(const long *tickets, int count);

void fill_bytes(void *buffer, size_t bytes, uint64_t seed);
void expect_filled(const void *buffer, size_t bytes, uint64_t seed);
void expect_same(const void *actual, const void *expected, size_t bytes, const char *what);

/* `full` if TEST_FULL is 1. */
long quick_or_full(long quick, long full);

#endif
