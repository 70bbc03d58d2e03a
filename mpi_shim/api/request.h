/* Requests of MPI_Rput and its kin. */
#ifndef FARSIDE_API_REQUEST_H
#define FARSIDE_API_REQUEST_H

#include "mpi_shim/api/win.h"

/* A generalised request, which the caller has to complete. */
MPI_Request fs_request_new(void);
/* A request that completes when the ticket does, locally. */
void fs_request_start(MPI_Request *request, int peer, fs_ticket ticket);

/* How many are not yet complete. */
extern atomic_int fs_requests_outstanding __attribute__((visibility("hidden")));
/* Whether a handle is one of those. */
bool fs_request_is_pending(MPI_Request request);

/* Completes those that are due. */
void fs_requests_advance(void);
void fs_requests_stop(void);

#endif
