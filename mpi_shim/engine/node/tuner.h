/* An online tuner: chooses between two methods for a repeated job, where the machine decides which
 * is faster. Calls are counted in periods. Each period opens with a few timed trials of each
 * method, and its other calls use the one that had the best trial. */
#ifndef FARSIDE_ENGINE_NODE_TUNER_H
#define FARSIDE_ENGINE_NODE_TUNER_H

#include <stdbool.h>

/* A method's first trial finds the caches as the other left them, so each has several in a row. */
enum { FS_TUNER_TRIALS = 4, FS_TUNER_PERIOD = 1024 };

/* Zero is a new one. */
struct fs_tuner {
    int calls; /* so far in this period */
    float best[2];
};

static inline bool fs_tuner_is_trial(const struct fs_tuner *tuner)
{
    return tuner->calls < 2 * FS_TUNER_TRIALS;
}

/* The method for this call: 0 or 1. */
static inline int fs_tuner_method(const struct fs_tuner *tuner)
{
    return fs_tuner_is_trial(tuner) ? tuner->calls / FS_TUNER_TRIALS
                                    : tuner->best[1] < tuner->best[0];
}

/* Ends the call. The cost matters only in a trial. */
static inline void fs_tuner_report(struct fs_tuner *tuner, float cost)
{
    float *best = &tuner->best[fs_tuner_method(tuner)];
    if (fs_tuner_is_trial(tuner) && (tuner->calls % FS_TUNER_TRIALS == 0 || cost < *best))
        *best = cost;
    tuner->calls = (tuner->calls + 1) % FS_TUNER_PERIOD;
}

#endif
