/* The place in the program from which Farside was called. */
#ifndef FARSIDE_OBSERVE_SITE_H
#define FARSIDE_OBSERVE_SITE_H

#include "mpi_shim/observe/format/format.h"

/* Leaves `site`, which must be zeros, as it is if the stack cannot be read. */
void fs_site_capture(struct fs_site *site);

#endif
