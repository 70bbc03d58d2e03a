/* The target's bytes are read into a buffer, combined there and written back. A put or get whose
 * own side is contiguous needs no buffer. */
#include "mpi_shim/engine/memory/cma.h"

#include "mpi_shim/engine/memory/stripes.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

enum { BUFFER_BYTES = 32 << 10, MOST_PIECES = 512, MOST_BYTES = 1 << 30 };

/* The kernel pins pages for each remote piece, which costs as much as copying this many bytes. */
enum { CHEAP_GAP = 1024 };

/* One transfer's way through the kernel. After the first refusal nothing more is moved. */
struct access {
    struct fs_origin *origin;
    pid_t pid;
    int error;
    char buffer[BUFFER_BYTES];
};

static bool move(struct access *access, bool write, char *local, const struct iovec *pieces,
                 int count, int64_t bytes)
{
    const struct iovec here = {local, bytes};
    if (access->error)
        return false;
    const ssize_t moved = write ? process_vm_writev(access->pid, &here, 1, pieces, count, 0)
                                : process_vm_readv(access->pid, &here, 1, pieces, count, 0);
    if (moved != bytes)
        access->error = moved < 0 ? errno : EFAULT;
    return moved == bytes;
}

static int list_rows(const struct fs_strip *strip, struct iovec *pieces)
{
    int count = 0;
    do /* a strip is never empty */
        pieces[count] = (struct iovec){fs_row(&strip->rows, count), strip->run};
    while (++count < strip->count);
    return count;
}

/* The gap inside this one element is not ours to write, even with the bytes that were there. */
static void write_short_ints(struct access *access, const struct fs_strip *strip)
{
    const int size = fs_element_size[FS_SHORT_INT], index = FS_PAIR_INDEX_AT(short, int);
    char *buffer = access->buffer;
    for (int64_t row = 0; row < strip->count; row++)
        for (int64_t done = 0; done < strip->run; done += size, buffer += size) {
            char *there = fs_row(&strip->rows, row) + done;
            const struct iovec fields[] = {{there, sizeof(short)}, {there + index, sizeof(int)}};
            memmove(buffer + sizeof(short), buffer + index, sizeof(int));
            move(access, true, buffer, fields, 2, sizeof(short) + sizeof(int));
        }
}

/* Each of these serves the start of a strip, and shortens the strip to what it served. The first
 * two return false if the strip does not suit them. */

/* Reads close rows together with their gaps. A gap shorter than a page cannot be unmapped. */
static bool read_across_gaps(struct access *access, struct fs_strip *strip)
{
    const int64_t stride = strip->rows.stride;
    if (strip->count == 1 || strip->rows.index || stride <= 0 || stride > CHEAP_GAP ||
        strip->run > stride)
        return false;
    strip->count = fs_min(strip->count, BUFFER_BYTES / stride);
    const int64_t span = (strip->count - 1) * stride + strip->run;
    if (move(access, false, access->buffer, &(struct iovec){strip->rows.at, span}, 1, span))
        fs_origin_apply(
            access->origin,
            (struct fs_strip){{access->buffer, stride, NULL}, strip->run, strip->count});
    return true;
}

static bool unbuffered(struct access *access, struct fs_strip *strip)
{
    const bool write = access->origin->transfer->action == FS_PUT;
    struct fs_cursor *cursor = write ? &access->origin->source : &access->origin->result;
    const struct fs_strip local = fs_cursor_peek(cursor);
    if (local.run < fs_min(fs_strip_bytes(strip), BUFFER_BYTES))
        return false;
    struct iovec pieces[MOST_PIECES];
    fs_strip_limit(strip, fs_min(local.run, MOST_BYTES));
    const int64_t bytes = fs_strip_bytes(strip);
    move(access, write, fs_row(&local.rows, 0), pieces, list_rows(strip, pieces), bytes);
    fs_cursor_pass(cursor, bytes, 1);
    return true;
}

static void buffered(struct access *access, struct fs_strip *strip)
{
    const struct fs_transfer *transfer = access->origin->transfer;
    struct iovec pieces[MOST_PIECES];
    fs_strip_limit(strip, BUFFER_BYTES - BUFFER_BYTES % fs_element_size[transfer->element]);
    const int64_t bytes = fs_strip_bytes(strip);
    const int count = list_rows(strip, pieces);
    if ((transfer->op != FS_REPLACE || transfer->action == FS_FETCH) &&
        !move(access, false, access->buffer, pieces, count, bytes))
        return;
    fs_origin_apply(access->origin, fs_strip_flat(access->buffer, bytes));
    if (fs_has_source(transfer) && transfer->element == FS_SHORT_INT)
        write_short_ints(access, strip);
    else if (fs_has_source(transfer))
        move(access, true, access->buffer, pieces, count, bytes);
}

bool fs_cma_continue(struct fs_origin *origin, struct fs_cursor *target, int mate)
{
    const struct fs_transfer *transfer = origin->transfer;
    struct access access;
    access.origin = origin;
    access.pid = fs_node_arena(mate)->pid;
    access.error = 0;
    const bool atomic = transfer->action >= FS_ACCUMULATE;
    /* Rows that overlap, as ARMCI's may, must each see the result of the one before. */
    const bool overlaps =
        atomic && transfer->target->listed > 0 && !fs_layout_is_disjoint(transfer->target);
    while (target->left > 0 && !access.error) {
        struct fs_strip strip = fs_cursor_peek(target);
        if (transfer->action != FS_GET || !read_across_gaps(&access, &strip)) {
            const bool one_row = overlaps || (!strip.rows.index && strip.rows.stride < strip.run &&
                                              strip.rows.stride > -strip.run);
            strip.count = fs_min(strip.count, one_row ? 1 : MOST_PIECES);
            struct fs_futex *lock = fs_stripe_lock(mate, fs_row(&strip.rows, 0));
            if (atomic) {
                fs_stripe_clip(&strip, fs_element_size[transfer->element]);
                fs_futex_lock(lock, FS_STRIPE_LOCK);
                buffered(&access, &strip);
                fs_futex_unlock(lock, FS_STRIPE_LOCK);
            } else if (!unbuffered(&access, &strip)) {
                buffered(&access, &strip);
            }
        }
        fs_cursor_pass(target, strip.run, strip.count);
    }
    if (access.error)
        errno = access.error;
    return !access.error;
}

bool fs_cma_transfer(const struct fs_transfer *transfer, char *there, int mate)
{
    struct fs_origin origin;
    struct fs_cursor target;
    fs_origin_start(&origin, transfer);
    fs_cursor_start(&target, there, transfer->target);
    return fs_cma_continue(&origin, &target, mate);
}
