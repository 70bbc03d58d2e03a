/* The error handlers of the shim's windows. Any thread may call. */
#ifndef FARSIDE_API_HANDLE_ERROR_HANDLERS_H
#define FARSIDE_API_HANDLE_ERROR_HANDLERS_H

#include "mpi_shim/api/handle/callback.h"
#include "mpi_shim/api/win.h"

/* For a handler that the library has just made. */
void fs_handler_note(MPI_Errhandler handler, struct fs_callback callback);

/* The result is not a reference. */
MPI_Errhandler fs_handler_of(const struct fs_win *w);
/* Returns the library's error code, without raising it. */
int fs_handler_set(struct fs_win *w, MPI_Errhandler handler);
/* A new reference, for the program to free. */
MPI_Errhandler fs_handler_get(struct fs_win *w);
void fs_handler_call(const struct fs_win *w, int code);
/* For a window that is being freed. */
void fs_handler_drop(struct fs_win *w);

#endif
