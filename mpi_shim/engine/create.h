/* Making and unmaking the engine's windows, as struct fs_backend describes it. */
#ifndef FARSIDE_ENGINE_CREATE_H
#define FARSIDE_ENGINE_CREATE_H

#include "mpi_shim/window.h"

struct fs_window *fs_engine_create(MPI_Comm comm, const struct fs_window_spec *spec);
void fs_engine_destroy(struct fs_window *window);

#endif
