/* Random MPI datatypes. */
#ifndef FARSIDE_TESTS_CONSTRUCTORS_H
#define FARSIDE_TESTS_CONSTRUCTORS_H

#include <mpi.h>

enum constructor {
    DUP,
    RESIZED,
    CONTIGUOUS,
    VECTOR,
    HVECTOR,
    INDEXED,
    HINDEXED,
    INDEXED_BLOCK,
    HINDEXED_BLOCK,
    STRUCT,
    SUBARRAY,
    DARRAY,
    CONSTRUCTORS
};

/* Applies a constructor, or its large-count twin where MPI has those, with small random arguments.
 * A structure may also use `other`. */
MPI_Datatype construct(enum constructor constructor, MPI_Datatype inner, MPI_Datatype other);

#endif
