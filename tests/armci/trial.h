/* Checks one transfer against the reference. Every rank issues it at once, to the rank a fixed
 * distance on. Owners check their memory with plain loads, so a put and a get that are wrong in
 * the same way cannot hide each other. All three calls are collective. */
#ifndef FARSIDE_TESTS_ARMCI_TRIAL_H
#define FARSIDE_TESTS_ARMCI_TRIAL_H

#include "tests/armci/transfer.h"

struct trial {
    struct transfer transfer;
    enum style style;
    int distance;     /* 0 makes the caller its own target */
    bool local_armci; /* the local buffer lies in an ARMCI allocation */
    int local_skew;   /* bytes by which all of a side's numbers are misaligned */
    int remote_skew;
};

/* Makes room for transfers that end within `room` bytes. */
void trials_begin(size_t room);
void trial_run(const struct trial *trial);
void trials_end(void);

#endif
