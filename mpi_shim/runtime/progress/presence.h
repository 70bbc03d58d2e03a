/* Judges whether a rank calls Farside so often that it had better answer requests itself. A request
 * then waits for its next call, which is cheaper than waking the thread if that call comes soon. */
#ifndef FARSIDE_RUNTIME_PROGRESS_PRESENCE_H
#define FARSIDE_RUNTIME_PROGRESS_PRESENCE_H

#include "mpi_shim/runtime/clock.h"

#include <stdbool.h>

/* If the next call does not come after all, the thread takes over within this time. */
#define FS_LONGEST_ABSENCE (200 * FS_MICROSECOND)

/* What answering in calls would have saved lately, against waking the thread. It starts at 0. */
typedef int64_t fs_presence;

/* A request that arrives during an absence waits for half of it on average, and the chance that one
 * arrives grows with the absence's length. Each call also saves the system calls of a hand-over. */
static inline fs_presence fs_presence_after(fs_presence presence, int64_t absence)
{
    const int64_t waking = 20 * FS_MICROSECOND, hand_over = 2 * FS_MICROSECOND;
    const int64_t bound = 1000 * FS_MICROSECOND;
    absence = fs_clamp(absence, 0, FS_LONGEST_ABSENCE);
    const int64_t gain = absence * (waking - absence / 2) / waking + hand_over;
    return fs_clamp(presence + gain, -bound / 4, bound);
}

static inline bool fs_is_present(fs_presence presence) { return presence > 0; }

#endif
