/* The arguments that built an MPI datatype, read in order.
 *
 * MPI keeps them in arrays by C type, and a large-count constructor moves its counts and
 * displacements into another array. Reading each by its role hides which kind built the type. */
#ifndef FARSIDE_STRIDED_CONTENTS_H
#define FARSIDE_STRIDED_CONTENTS_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

struct fs_contents {
    int combiner;
    MPI_Datatype *types;
    int64_t type_count;
    /* The three roles. Each points at its next value; two may share one position. */
    const int64_t **ints, **counts, **addresses;
    const int64_t *next[3];
    int64_t *values;
};

bool fs_type_is_predefined(MPI_Datatype type);
/* For a type of MPI_Type_contiguous, returns the type that it repeats, which the caller frees
 * unless it is predefined. For any other, returns MPI_DATATYPE_NULL. */
MPI_Datatype fs_type_repeated(MPI_Datatype type, int *copies);

/* For a derived type. Returns false without memory. Free the contents either way. */
bool fs_contents_get(struct fs_contents *contents, MPI_Datatype type);
void fs_contents_free(struct fs_contents *contents);

/* Takes the next `count` values of a role. */
static inline const int64_t *fs_contents_take(const int64_t **role, int64_t count)
{
    *role += count;
    return *role - count;
}

#endif
