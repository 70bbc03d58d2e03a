/* The one path from MPI's ten communication calls to the window interface. */
#ifndef FARSIDE_API_OPERATION_H
#define FARSIDE_API_OPERATION_H

#include "mpi_shim/api/win.h"

struct fs_typed {
    const void *address; /* for the target, unused */
    MPI_Count count;
    MPI_Datatype type;
};

enum fs_form {
    FS_PLAIN,
    FS_WITH_REQUEST,
    FS_ONE_ELEMENT, /* of a predefined type */
    FS_COMPARING,   /* the same, and `op` is unused */
};

struct fs_operation {
    const char *call;
    enum fs_action action;
    enum fs_form form;
    int rank;
    MPI_Aint displacement;
    MPI_Op op;
    struct fs_typed source, result, target;
    const void *compare;
    MPI_Request *request;
};

/* Checks and issues it. Returns an MPI error code. */
int fs_operate(struct fs_win *w, const struct fs_operation *operation);

#endif
