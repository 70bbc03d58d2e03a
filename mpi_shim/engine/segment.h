/* A block of memory that the ranks of one host all map. */
#ifndef FARSIDE_ENGINE_SEGMENT_H
#define FARSIDE_ENGINE_SEGMENT_H

#include <mpi.h>
#include <stdint.h>

/* Collective. Returns zeroed memory whose pages come on first touch, or null on every member.
 * Members get the same address if they can, and `hint` if that is free. */
void *fs_segment_share(MPI_Comm comm, int64_t size, void *hint);

#endif
