/* The reference for both translators: what MPI_Pack takes from memory for a datatype. */
#ifndef FARSIDE_TESTS_PACKING_H
#define FARSIDE_TESTS_PACKING_H

#include <mpi.h>
#include <stdint.h>

enum { PACKING_REACH = 1 << 20, PACKING_BYTES = 1 << 16 };

/* The middle of memory that holds fixed noise for PACKING_REACH bytes either way. */
const char *packing_base(void);
/* Fails unless MPI packs exactly these `size` bytes for the type, at `offset` from that base. */
void verify_packing(const char *expected, int64_t size, int64_t offset, int count,
                    MPI_Datatype type);

#endif
