/* The target's bytes are read into a buffer, combined there and written back. A put or get whose
 * own side is contiguous needs no buffer. */
#include "mpi_shim/engine/cross.h"

#include "mpi_shim/engine/contest.h"
#include "mpi_shim/engine/mailbox.h"
#include "mpi_shim/engine/stripes.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/report.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

enum { BUFFER_BYTES = 32 << 10, MOST_PIECES = 512, MOST_BYTES = 1 << 30 };

/* The kernel pins pages for each remote piece, which costs as much as copying this many bytes. */
enum { CHEAP_GAP = 1024 };
/* From this length of a row on, that hardly counts. */
enum { LONG_ROW = 4 << 10 };

static void move(bool write, int mate, char *local, const struct iovec *pieces, int count,
                 int64_t bytes)
{
    const struct fs_arena_header *owner = fs_node_arena(mate);
    const struct iovec here = {local, bytes};
    const ssize_t moved = write ? process_vm_writev(owner->pid, &here, 1, pieces, count, 0)
                                : process_vm_readv(owner->pid, &here, 1, pieces, count, 0);
    if (moved != bytes)
        fs_die("cannot %s the window of rank %d at %p: %s; if that memory is valid, set "
               "FARSIDE_CROSS_MEMORY=off",
               write ? "write" : "read", owner->peer, pieces->iov_base,
               strerror(moved < 0 ? errno : EFAULT));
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
static void write_short_ints(int mate, char *buffer, const struct fs_strip *strip)
{
    const int size = fs_element_size[FS_SHORT_INT], index = FS_PAIR_INDEX_AT(short, int);
    for (int64_t row = 0; row < strip->count; row++)
        for (int64_t done = 0; done < strip->run; done += size, buffer += size) {
            char *there = fs_row(&strip->rows, row) + done;
            const struct iovec fields[] = {{there, sizeof(short)}, {there + index, sizeof(int)}};
            memmove(buffer + sizeof(short), buffer + index, sizeof(int));
            move(true, mate, buffer, fields, 2, sizeof(short) + sizeof(int));
        }
}

/* Reads close rows together with their gaps. A gap shorter than a page cannot be unmapped. */
static bool read_across_gaps(struct fs_origin *origin, struct fs_strip *strip, int mate,
                             char *buffer)
{
    const int64_t stride = strip->rows.stride;
    if (strip->count == 1 || strip->rows.index || stride <= 0 || stride > CHEAP_GAP ||
        strip->run > stride)
        return false;
    strip->count = fs_min(strip->count, BUFFER_BYTES / stride);
    const int64_t span = (strip->count - 1) * stride + strip->run;
    move(false, mate, buffer, &(struct iovec){strip->rows.at, span}, 1, span);
    fs_origin_apply(origin, (struct fs_strip){{buffer, stride, NULL}, strip->run, strip->count});
    return true;
}

/* Each of these serves the start of a strip, and shortens the strip to what it served. */

static bool unbuffered(struct fs_origin *origin, struct fs_strip *strip, int mate)
{
    const bool write = origin->transfer->action == FS_PUT;
    struct fs_cursor *cursor = write ? &origin->source : &origin->result;
    const struct fs_strip local = fs_cursor_peek(cursor);
    if (local.run < fs_min(fs_strip_bytes(strip), BUFFER_BYTES))
        return false;
    struct iovec pieces[MOST_PIECES];
    fs_strip_limit(strip, fs_min(local.run, MOST_BYTES));
    const int64_t bytes = fs_strip_bytes(strip);
    move(write, mate, fs_row(&local.rows, 0), pieces, list_rows(strip, pieces), bytes);
    fs_cursor_pass(cursor, bytes, 1);
    return true;
}

static void buffered(struct fs_origin *origin, struct fs_strip *strip, int mate, char *buffer)
{
    const struct fs_transfer *transfer = origin->transfer;
    struct iovec pieces[MOST_PIECES];
    fs_strip_limit(strip, BUFFER_BYTES - BUFFER_BYTES % fs_element_size[transfer->element]);
    const int64_t bytes = fs_strip_bytes(strip);
    const int count = list_rows(strip, pieces);
    if (transfer->op != FS_REPLACE || transfer->action == FS_FETCH)
        move(false, mate, buffer, pieces, count, bytes);
    fs_origin_apply(origin, fs_strip_flat(buffer, bytes));
    if (fs_has_source(transfer) && transfer->element == FS_SHORT_INT)
        write_short_ints(mate, buffer, strip);
    else if (fs_has_source(transfer))
        move(true, mate, buffer, pieces, count, bytes);
}

static void carry(const struct fs_transfer *transfer, char *there, int mate, bool offer)
{
    char buffer[BUFFER_BYTES];
    const bool atomic = transfer->action >= FS_ACCUMULATE;
    /* Rows that overlap must each see the result of the one before. ARMCI has such; MPI does not.
     */
    const bool overlaps =
        atomic && transfer->target->listed > 0 && !fs_layout_is_disjoint(transfer->target);
    struct fs_origin origin;
    struct fs_cursor target;
    fs_origin_start(&origin, transfer);
    fs_cursor_start(&target, there, transfer->target);
    if (offer)
        fs_mailbox_offer(&origin, &target, mate);
    while (target.left > 0) {
        struct fs_strip strip = fs_cursor_peek(&target);
        if (transfer->action != FS_GET || !read_across_gaps(&origin, &strip, mate, buffer)) {
            const bool one_row = overlaps || (!strip.rows.index && strip.rows.stride < strip.run &&
                                              strip.rows.stride > -strip.run);
            strip.count = fs_min(strip.count, one_row ? 1 : MOST_PIECES);
            struct fs_futex *lock = fs_stripe_lock(mate, fs_row(&strip.rows, 0));
            if (atomic) {
                fs_stripe_clip(&strip, fs_element_size[transfer->element]);
                fs_futex_lock(lock);
                buffered(&origin, &strip, mate, buffer);
                fs_futex_unlock(lock);
            } else if (!unbuffered(&origin, &strip, mate)) {
                buffered(&origin, &strip, mate, buffer);
            }
        }
        fs_cursor_pass(&target, strip.run, strip.count);
    }
}

/* For long rows the kernel copies once but pins pages, and the mailbox copies twice between two
 * cores' caches. Either can be much the faster, by machine and by size, so both are timed. An
 * offer that has to be withdrawn counts against the mailbox, with the kernel's time on top. */
static void carry_the_faster_way(const struct fs_transfer *transfer, char *there, int mate)
{
    static _Thread_local struct fs_contest by_size[2][32];
    const int64_t bytes = transfer->target->size;
    const int magnitude = 31 - __builtin_clz((unsigned)fs_min(bytes, MOST_BYTES) | 1);
    struct fs_contest *contest = &by_size[transfer->action == FS_GET][magnitude];
    const bool timed = fs_contest_is_trial(contest);
    const int64_t start = timed ? fs_now() : 0;
    carry(transfer, there, mate, fs_contest_way(contest));
    fs_contest_report(contest, timed ? (float)(fs_now() - start) / (float)bytes : 0);
}

void fs_cross_transfer(const struct fs_transfer *transfer, char *there, int mate)
{
    const struct fs_layout *target = transfer->target;
    const bool few_rows =
        fs_layout_is_contiguous(target) || (!target->lengths && target->run >= LONG_ROW);
    const bool watched = fs_mailbox_is_watched(mate);
    if (few_rows && watched && transfer->action <= FS_GET)
        carry_the_faster_way(transfer, there, mate);
    else
        carry(transfer, there, mate, watched || !few_rows);
}
