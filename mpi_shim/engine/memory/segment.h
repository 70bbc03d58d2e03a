/* A block of memory that several processes of one host map. It is zeroed, and its pages come on
 * first touch. One process creates it and passes an offer to the others, by any means. */
#ifndef FARSIDE_ENGINE_MEMORY_SEGMENT_H
#define FARSIDE_ENGINE_MEMORY_SEGMENT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

struct fs_segment_spec {
    int64_t size;
    int64_t alignment; /* a power of two, or 0 */
    void *hint;        /* where the creator would like it, or null */
    bool sparse;       /* it is far larger than what will be used, so mlockall must not fill it */
};

struct fs_segment_offer {
    void *address; /* in the creator, or null if that failed */
    pid_t pid;
    int descriptor;
    struct stat file;
};

/* A mapping, and the file behind it. */
struct fs_segment {
    char *address; /* null if there is none */
    int64_t size;
    int descriptor; /* closed on exec */
    dev_t device;
    ino_t inode;
};

/* The creator must keep its descriptor open until the others have opened the segment. They get it
 * at the creator's address if that is free. */
struct fs_segment fs_segment_create(struct fs_segment_spec spec, struct fs_segment_offer *offer);
struct fs_segment fs_segment_open(struct fs_segment_spec spec,
                                  const struct fs_segment_offer *offer);
/* Also closes the descriptor. */
void fs_segment_unmap(const struct fs_segment *segment);
/* -1 if the program has closed the descriptor, whose number may by now be another file's. */
int fs_segment_descriptor(const struct fs_segment *segment);

#endif
