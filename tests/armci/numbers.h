/* The six accumulate types, holding whole numbers small enough that every sum is exact in any
 * order. Results can therefore be compared byte for byte. */
#ifndef FARSIDE_TESTS_ARMCI_NUMBERS_H
#define FARSIDE_TESTS_ARMCI_NUMBERS_H

#include "tests/armci/support.h"

enum { TYPES = ARMCI_ACC_DCP + 1, LARGEST_ELEMENT = 16 };

/* The imaginary part is ignored by the real types. */
struct number {
    long real, imaginary;
};

int element_bytes(int type);
/* Half of a complex element, which is all the alignment that one has. */
int part_bytes(int type);

/* These take any alignment. */
void number_store(int type, void *where, struct number value);
void numbers_fill(int type, void *buffer, size_t bytes, uint64_t seed);
void numbers_accumulate(int type, struct number scale, const char *from, char *to, size_t bytes);

#endif
