#include "mpi_shim/engine/remote/serve_cache.h"

#include "mpi_shim/engine/memory/direct.h"
#include "mpi_shim/engine/remote/reply.h"
#include "mpi_shim/runtime/report.h"

#include <string.h>

/* What a hash is taken of. */
static char packed[FS_LINE_BYTES];

static struct stale_read {
    const struct fs_window *window; /* null until a check has failed */
    int reader;
    int64_t start, end;
} stale;

/* Returns the bytes of a piece, end to end. They are left in place unless
 * they have gaps, or an atomic fetch needs the locks. */
static const char *read_piece(const struct fs_engine_window *window, struct fs_transfer *get)
{
    char *base = (char *)window->own.base;
    fs_before_copy();
    if (get->action == FS_GET && fs_layout_is_contiguous(get->target))
        return fs_at(base, get->target->offset);
    get->result = packed;
    fs_direct_transfer(get, base, base, fs_node.mate);
    return packed;
}

void fs_answer_guess(struct fs_peer *peer, const struct fs_engine_window *window,
                     struct fs_transfer *get, struct fs_hash guess)
{
    const uint32_t bytes = (uint32_t)get->target->size;
    const char *piece = read_piece(window, get);
    if (fs_hashes_match(fs_line_hash(piece, bytes), guess))
        fs_reply_add(peer, FS_WIRE_NO_DATA, bytes);
    else
        memcpy(fs_reply_add(peer, FS_WIRE_DATA, bytes), piece, bytes);
}

bool fs_check_passes(const struct fs_peer *peer, const struct fs_engine_window *window,
                     const struct fs_layout *piece, struct fs_hash served)
{
    struct fs_layout flat;
    fs_layout_contiguous(&flat, piece->size);
    struct fs_transfer get = {FS_GET, FS_NO_OP, .target = piece, .result_layout = &flat};
    if (fs_hashes_match(fs_line_hash(read_piece(window, &get), piece->size), served))
        return true;
    stale = (struct stale_read){&window->common, peer->id, piece->low, piece->high};
    return false;
}

void fs_die_if_a_check_failed(void)
{
    if (!stale.window)
        return;
    const char *name = stale.window->name ? stale.window->name : "";
    fs_die("stale read: rank %d took bytes %lld to %lld of this rank's part of window %d%s%.64s%s "
           "from its cache, but they have changed since that rank last synchronised. Put a barrier "
           "between the change and the read, or run with FARSIDE_CACHE=revalidate and make no "
           "promise for this window",
           stale.reader, (long long)stale.start, (long long)stale.end, stale.window->number,
           *name ? " \"" : "", name, *name ? "\"" : "");
}
