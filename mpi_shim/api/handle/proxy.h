/* The proxy is one empty window of the MPI library's, made on first use. It does for the shim's
 * windows what only the library can: it checks keyvals and error handlers, holds references to
 * handlers, and runs the callbacks that the shim cannot. */
#ifndef FARSIDE_API_HANDLE_PROXY_H
#define FARSIDE_API_HANDLE_PROXY_H

#include "mpi_shim/api/win.h"

void fs_proxy_start(void);
void fs_proxy_stop(void);

/* Until fs_proxy_leave the calling thread has the proxy to itself, errors on it are returned, and
 * the shim takes its handle to mean `w`. Calls may nest. Ends the job if it cannot be made. */
struct fs_proxy_use {
    MPI_Win proxy;
    struct fs_win *outer;
} fs_proxy_enter(struct fs_win *w);
void fs_proxy_leave(struct fs_proxy_use use);

#endif
