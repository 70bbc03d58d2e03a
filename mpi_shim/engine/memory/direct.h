/* Transfers to memory that is mapped here: a kernel, under stripe locks if it is atomic. */
#ifndef FARSIDE_ENGINE_MEMORY_DIRECT_H
#define FARSIDE_ENGINE_MEMORY_DIRECT_H

#include "mpi_shim/window.h"
#include "strided/cursor.h"

void fs_direct_atomic(const struct fs_transfer *transfer, char *here, char *there, int mate);

/* The target's base is `there` in `mate`, and `here` in this process. */
static inline void fs_direct_transfer(const struct fs_transfer *transfer, char *here, char *there,
                                      int mate)
{
    if (transfer->action == FS_PUT)
        fs_apply(fs_kernel_copy(), NULL, here, transfer->target, transfer->source,
                 transfer->source_layout);
    else if (transfer->action == FS_GET)
        fs_extract(fs_kernel_copy(), transfer->result, transfer->result_layout, here,
                   transfer->target);
    else
        fs_direct_atomic(transfer, here, there, mate);
}

/* The origin's buffers, for serving a transfer a strip of the target at a time. */
struct fs_origin {
    const struct fs_transfer *transfer;
    struct fs_cursor source, result;
};

void fs_origin_start(struct fs_origin *origin, const struct fs_transfer *transfer);
/* Copies the strip to the result if there is one, and combines the source into the strip. */
void fs_origin_apply(struct fs_origin *origin, struct fs_strip strip);

#endif
