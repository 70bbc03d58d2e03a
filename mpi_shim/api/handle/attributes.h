/* The attributes of the shim's windows. Each function returns an MPI error code, after raising it.
 */
#ifndef FARSIDE_API_HANDLE_ATTRIBUTES_H
#define FARSIDE_API_HANDLE_ATTRIBUTES_H

#include "mpi_shim/api/handle/callback.h"
#include "mpi_shim/api/win.h"

/* Keys are the caller's language's. In C the value is a pointer. */
int fs_attribute_set(struct fs_win *w, const char *call, enum fs_language language, int key,
                     MPI_Aint value);
int fs_attribute_get(struct fs_win *w, const char *call, enum fs_language language, int key,
                     MPI_Aint *value, int *found);
/* For a window that is being freed: the latest first, and all even if a callback fails. */
int fs_attributes_delete(struct fs_win *w, const char *call);

#endif
