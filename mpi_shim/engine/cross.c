#include "mpi_shim/engine/cross.h"

#include "mpi_shim/engine/cma.h"
#include "mpi_shim/engine/contest.h"
#include "mpi_shim/engine/mailbox.h"
#include "mpi_shim/engine/node.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/report.h"

#include <errno.h>
#include <string.h>

/* From this length of a row on, the pinning of its pages by the kernel hardly counts. */
enum { LONG_ROW = 4 << 10, MOST_BYTES = 1 << 30 };

static void carry(const struct fs_transfer *transfer, char *there, int mate, bool offer)
{
    struct fs_origin origin;
    struct fs_cursor target;
    fs_origin_start(&origin, transfer);
    fs_cursor_start(&target, there, transfer->target);
    if (offer)
        fs_mailbox_offer(&origin, &target, mate);
    if (!fs_cma_continue(&origin, &target, mate))
        fs_die("cannot %s the window of rank %d at %p: %s; if that memory is valid, set "
               "FARSIDE_CROSS_MEMORY=off",
               fs_has_source(transfer) ? "write" : "read", fs_node_arena(mate)->peer,
               fs_at(there, transfer->target->low), strerror(errno));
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
