/* Requests of MPI_Rput and its kin. */
#ifndef FARSIDE_API_REQUEST_H
#define FARSIDE_API_REQUEST_H

#include "mpi_shim/api/win.h"

/* A request that completes when the ticket does, locally. */
void fs_request_start(MPI_Request *request, int peer, fs_ticket ticket);

/* Completes those that are due. */
void fs_requests_advance(void);
void fs_requests_stop(void);

#endif
