/* A block of memory that the ranks of one host all map. */
#ifndef FARSIDE_ENGINE_SEGMENT_H
#define FARSIDE_ENGINE_SEGMENT_H

#include <mpi.h>
#include <stdint.h>
#include <sys/types.h>

/* Collective. Returns zeroed memory whose pages come on first touch, or null on every member.
 * Members get the same address if they can, and `hint` if that is free. */
void *fs_segment_share(MPI_Comm comm, int64_t size, void *hint);

/* A mapping, and the file behind it. */
struct fs_segment {
    char *address; /* null if there is none */
    int64_t size;
    int descriptor; /* closed on exec */
    dev_t device;
    ino_t inode;
};

/* Like fs_segment_share, for a segment that is far larger than what will be used of it. An earlier
 * mlockall does not fault it in, and its file stays open until fs_segment_unmap. */
struct fs_segment fs_segment_share_sparse(MPI_Comm comm, int64_t size, void *hint);
void fs_segment_unmap(const struct fs_segment *segment);
/* -1 if the program has closed the descriptor, whose number may by now be another file's. */
int fs_segment_descriptor(const struct fs_segment *segment);

#endif
