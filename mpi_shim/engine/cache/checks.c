#include "mpi_shim/engine/cache/checks.h"

#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/runtime/clock.h"

/* The bytes bound the time for which an owner hashes, and keeps its other origins waiting. */
enum { MOST_CHECKS = 1024, MOST_BYTES = 4 << 20 };
static const int64_t LONGEST_DELAY = 20 * FS_MILLISECOND;

static struct check {
    struct fs_window *window;
    int rank;
    struct fs_strip piece;
    struct fs_hash hash;
} checks[MOST_CHECKS];
static int count;
static int64_t bytes, first_added;
static bool any_sent; /* since the last were seen to be acknowledged */

/* Other peers' batches leave at the next poll. */
static void send_all(bool at_once)
{
    for (const struct check *check = checks; check < checks + count; check++) {
        fs_engine_window(check->window)->has_checks = false;
        fs_stream_check(check->window, check->rank, &check->piece, check->hash,
                        at_once && check == checks + count - 1);
    }
    any_sent |= count > 0;
    bytes = count = 0;
}

/* A check is made after all the reads that it stands for, so one serves for any number of the same
 * bytes. This may overlook a repeat, which only costs a second check. */
static void add_unless_repeated(struct check check)
{
    static uint16_t latest[2 * MOST_CHECKS]; /* by hash: an index in `checks`, perhaps outdated */
    uint16_t *index = &latest[check.hash.low % (2 * (uint64_t)MOST_CHECKS)];
    const struct check *earlier = &checks[*index];
    if (*index < count && earlier->window == check.window && earlier->rank == check.rank &&
        memcmp(&earlier->piece, &check.piece, sizeof check.piece) == 0 &&
        fs_hashes_match(earlier->hash, check.hash))
        return;
    *index = count;
    checks[count++] = check;
    bytes += fs_strip_bytes(&check.piece);
}

void fs_checks_add(struct fs_window *window, int rank, const struct fs_strip *piece,
                   const char *served)
{
    const int64_t now = fs_now();
    if (count == 0)
        first_added = now;
    add_unless_repeated(
        (struct check){window, rank, *piece, fs_line_hash(served, fs_strip_bytes(piece))});
    fs_engine_window(window)->has_checks = true;
    if (count == MOST_CHECKS || bytes >= MOST_BYTES || now - first_added > LONGEST_DELAY)
        send_all(true);
}

void fs_checks_send_for(const struct fs_window *window)
{
    if (((const struct fs_engine_window *)window)->has_checks)
        send_all(false);
}

void fs_checks_finish(void)
{
    send_all(false);
    if (any_sent)
        fs_stream_flush(FS_ALL_PEERS);
    any_sent = false;
}
