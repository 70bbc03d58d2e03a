/* A load whose profile is known: one hot window among cold ones, a counter, and one slow rank. Its
 * phases are sized by each other, so that the proportions hold on a machine of any speed. */
#ifndef FARSIDE_TESTS_OBSERVE_LOAD_H
#define FARSIDE_TESTS_OBSERVE_LOAD_H

enum { HOT_BYTES = 128 << 10, COLD_BYTES = 64, COLD_WINDOWS = 8, TICKETS = 25, SLOW_RANK = 1 };

/* Each acts on the next rank, and completes what it starts. */
struct load {
    void (*create)(void);
    void (*get_hot)(void);
    /* A put and an accumulate of COLD_BYTES to each cold window, and TICKETS from rank 0. */
    void (*touch_cold)(void);
    void (*barrier)(void);
    void (*destroy)(void);
};

/* Prints the number of hot gets, and how long the slow rank slept. TEST_ENDING makes that rank end
 * the job while the others wait for it: 1 by MPI_Abort, and otherwise by that signal. */
void load_run(const struct load *load);

#endif
