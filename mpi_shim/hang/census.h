/* A census: one rank that has waited long asks all ranks for their status, twice, and reports.
 *
 * Only ranks that are in a long wait themselves answer. One that is in the same wait in both rounds
 * was in it, holding the same locks, for all the time between them. So a cycle among such ranks
 * existed at one moment, and cannot have come apart. One thread at a time may be in here. */
#ifndef FARSIDE_HANG_CENSUS_H
#define FARSIDE_HANG_CENSUS_H

#include "mpi_shim/runtime/progress/progress.h"

/* Answers other ranks' questions about the wait, and takes a census if the wait wants one and no
 * other rank is taking one. Returns whether it is taking one, and so should be called again soon.
 */
bool fs_census_advance(struct fs_wait *wait, int64_t now);
/* For when that wait ends. */
void fs_census_abandon(void);

#endif
