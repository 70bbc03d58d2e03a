/* Turns an MPI datatype's constructors into a shape. */
#ifndef FARSIDE_STRIDED_DECODE_H
#define FARSIDE_STRIDED_DECODE_H

#include "strided/element.h"
#include "strided/shape.h"

#include <mpi.h>

enum { FS_MAX_TYPE_NESTING = 512 };

struct fs_decoding {
    /* In: keep MPI_SHORT_INT as one run across its inner gap, which is how kernels take it. */
    bool whole_elements;
    /* Out: what the type is made of; FS_OPAQUE if that is a mixture or nothing. */
    enum fs_element element;
    bool has_elements, has_inner_gap;
    int depth;
};

/* Returns false without memory, or beyond FS_MAX_TYPE_NESTING or FS_MAX_RUNS. Initialises `shape`,
 * which is to be freed either way. */
bool fs_decode(struct fs_decoding *decoding, MPI_Datatype type, struct fs_shape *shape);

int64_t fs_type_extent(MPI_Datatype type);

#endif
