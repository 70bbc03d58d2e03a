/* MPI datatypes as layouts, decoded once each. Any thread may call. */
#ifndef FARSIDE_STRIDED_FROM_MPI_H
#define FARSIDE_STRIDED_FROM_MPI_H

#include "strided/element.h"
#include "strided/shape.h"

#include <mpi.h>

struct fs_datatype {
    MPI_Datatype handle;
    bool predefined;
    enum fs_element element;
    int64_t extent;
    /* The bytes, for a put or get, and the elements, for an accumulate. They differ only in the
     * gap inside MPI_SHORT_INT. Each has a level to spare. */
    const struct fs_layout *bytes, *elements;
    struct fs_shape shapes[2];
};

/* The description lives as long as the type. Null if fs_decode refuses it. */
const struct fs_datatype *fs_datatype_of(MPI_Datatype type);
/* The same, but it may describe another type, of which `type` is that many consecutive copies. */
const struct fs_datatype *fs_datatype_as_copies(MPI_Datatype type, int *copies);

#endif
