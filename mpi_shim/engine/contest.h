/* Choosing between two ways of doing a repeated job, where the machine decides which is faster.
 * Each period of turns opens with a few trials of each way, and the rest go to the winner. */
#ifndef FARSIDE_ENGINE_CONTEST_H
#define FARSIDE_ENGINE_CONTEST_H

#include <stdbool.h>

/* A way's first trials find the caches as the other way left them, so it has several in a row. */
enum { FS_CONTEST_TRIALS = 4, FS_CONTEST_PERIOD = 1024 };

/* Zero is a new one. */
struct fs_contest {
    int turn;
    float best[2];
};

static inline bool fs_contest_is_trial(const struct fs_contest *contest)
{
    return contest->turn < 2 * FS_CONTEST_TRIALS;
}

/* The way to take this turn: 0 or 1. */
static inline int fs_contest_way(const struct fs_contest *contest)
{
    return fs_contest_is_trial(contest) ? contest->turn / FS_CONTEST_TRIALS
                                        : contest->best[1] < contest->best[0];
}

/* Ends the turn. The cost matters only in a trial. */
static inline void fs_contest_report(struct fs_contest *contest, float cost)
{
    float *best = &contest->best[fs_contest_way(contest)];
    if (fs_contest_is_trial(contest) && (contest->turn % FS_CONTEST_TRIALS == 0 || cost < *best))
        *best = cost;
    contest->turn = (contest->turn + 1) % FS_CONTEST_PERIOD;
}

#endif
