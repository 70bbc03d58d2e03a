/* The sizes that ranks ask for when they allocate an array together. */
#ifndef FARSIDE_TESTS_SCALE_DISTRIBUTION_H
#define FARSIDE_TESTS_SCALE_DISTRIBUTION_H

#include <stdint.h>

enum distribution {
    EQUAL,
    BLOCKS,    /* of one to three dimensions, as Global Arrays cuts them; some ranks have none */
    IRREGULAR, /* random, and never 0 */
    DISTRIBUTIONS
};

/* Ends the test on a name other than "equal", "blocks" and "irregular". */
enum distribution distribution_named(const char *name);
/* Each `array` has other sizes, all multiples of 8 and of about `bytes`. */
void distribute(enum distribution distribution, int array, int64_t bytes, int ranks,
                int64_t *sizes);

#endif
