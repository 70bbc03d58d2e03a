/* Fetches the whole lines that a get has missed, for the get and for the cache. */
#ifndef FARSIDE_ENGINE_CACHE_FILL_H
#define FARSIDE_ENGINE_CACHE_FILL_H

#include "mpi_shim/engine/memory/lines.h"

/* A piece that the cache lacks, and its position among the get's bytes. An empty piece stands for
 * a line that is only read ahead. */
struct fs_miss {
    struct fs_strip piece;
    int64_t position;
};

struct fs_misses {
    struct fs_miss *list;
    int64_t count, bytes;
    /* The get's bytes in order, with holes for the misses. This is the result itself if that is
     * contiguous, and otherwise comes from malloc. */
    char *packed;
};

/* Sorts the misses, and returns the bytes that their lines have besides them. */
int64_t fs_fill_plan(const struct fs_window *window, int rank, struct fs_misses *misses);
/* After fs_fill_plan. The get is complete with the ticket, and the misses' memory is then freed. */
fs_ticket fs_fill(struct fs_window *window, const struct fs_transfer *get, struct fs_misses misses);

#endif
