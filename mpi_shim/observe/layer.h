/* The profile's layer over window.h. */
#ifndef FARSIDE_OBSERVE_LAYER_H
#define FARSIDE_OBSERVE_LAYER_H

#include "mpi_shim/window.h"

/* Replaces the runtime's operations with ones that time them. */
void fs_layer_insert(struct fs_runtime *runtime);

#endif
