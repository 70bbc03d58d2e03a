/* A function that the program has registered with MPI, to be called with one of its windows. */
#ifndef FARSIDE_API_HANDLE_CALLBACK_H
#define FARSIDE_API_HANDLE_CALLBACK_H

#include <mpi.h>

struct fs_callback {
    /* FS_UNSEEN was registered past the shim, so only the library can call it; see proxy.h.
     * FS_ADAPTED is from one of MPICH's other bindings, such as C++, which gives the `adapter`. */
    enum fs_language { FS_UNSEEN, FS_C, FS_FORTRAN, FS_ADAPTED } language;
    void (*function)(void);
    MPI_Aint extra_state;
    void (*adapter)(void);
};

#endif
