/* A window's info hints. The engine gives the strongest guarantees whatever they say, so all but
 * one are only kept to be reported. */
#ifndef FARSIDE_API_HINTS_H
#define FARSIDE_API_HINTS_H

#include "mpi_shim/api/win.h"

void fs_hints_set(struct fs_win *w, MPI_Info info);
bool fs_hints_allow_gaps(const struct fs_win *w);

/* What an allocation is asked to be aligned to, or 0. */
int64_t fs_hinted_alignment(MPI_Info info);

#endif
