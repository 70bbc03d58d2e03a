/* A function that the program has registered with MPI, to be called with one of its windows. */
#ifndef FARSIDE_API_HANDLE_CALLBACK_H
#define FARSIDE_API_HANDLE_CALLBACK_H

#include <mpi.h>

struct fs_callback {
    /* FS_UNSEEN was registered past the shim, so only the library can call it; see proxy.h. */
    enum fs_language { FS_UNSEEN, FS_C, FS_FORTRAN } language;
    void (*function)(void);
    MPI_Aint extra_state;
};

#endif
