/* Reporting misuse. MPI's error codes cannot carry a cause, so when the handler is one that ends
 * the job, the cause is printed instead. Both return `class`. */
#ifndef FARSIDE_API_ERRORS_H
#define FARSIDE_API_ERRORS_H

#include "mpi_shim/api/win.h"

int fs_win_error(const struct fs_win *w, const char *call, int class, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));
int fs_comm_error(MPI_Comm comm, const char *call, int class, const char *cause);

static inline bool fs_is_rank(const struct fs_win *w, int rank)
{
    return (unsigned)rank < (unsigned)w->window->size;
}

/* For what fs_is_rank has turned down. MPI_PROC_NULL is no error, and leaves nothing to do. */
int fs_rank_error(const struct fs_win *w, const char *call, int rank);

int fs_fault_error(struct fs_win *w, const char *call);

/* Reports, once, that a target has refused an operation. Programs flush hundreds of windows in a
 * row, and looking at the flavour first saves each a cache miss. */
static inline int fs_check_faults(struct fs_win *w, const char *call)
{
    return w->flavour == MPI_WIN_FLAVOR_DYNAMIC && w->window->faulted ? fs_fault_error(w, call)
                                                                      : MPI_SUCCESS;
}

#endif
