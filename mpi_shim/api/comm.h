/* Which communicators the shim serves. */
#ifndef FARSIDE_API_COMM_H
#define FARSIDE_API_COMM_H

#include "mpi_shim/api/win.h"

/* Whether the engine spans a communicator, which all of its members agree on. It does not span
 * spawned or connected processes. */
bool fs_comm_is_served(MPI_Comm comm);

#endif
