/* MPI's predefined datatypes and operators, in the kernels' terms. */
#ifndef FARSIDE_STRIDED_PREDEFINED_H
#define FARSIDE_STRIDED_PREDEFINED_H

#include "strided/element.h"

#include <mpi.h>

/* For a predefined type; FS_OPAQUE if no operator is defined on it. */
enum fs_element fs_element_from_mpi(MPI_Datatype type);

/* FS_OPS for a user's operator, or none. */
enum fs_op fs_op_from_mpi(MPI_Op op);

#endif
