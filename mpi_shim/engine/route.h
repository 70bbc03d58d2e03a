/* The one place that decides how a transfer travels. */
#ifndef FARSIDE_ENGINE_ROUTE_H
#define FARSIDE_ENGINE_ROUTE_H

#include "mpi_shim/window.h"

/* As `transfer` in struct fs_backend. */
fs_ticket fs_route_transfer(struct fs_window *window, const struct fs_transfer *transfer);

#endif
