/* A status is what a rank that waits tells the others: what it waits for, and what it holds. */
#ifndef FARSIDE_HANG_STATUS_H
#define FARSIDE_HANG_STATUS_H

#include "mpi_shim/runtime/progress/progress.h"

enum { FS_MOST_HELD = 1024 };

/* It travels as it is, followed by its held locks and then by the runs of its peers. The fields
 * are those of the wait and its explanation. */
struct fs_status {
    int64_t serial, waited;
    struct fs_resource resource;
    int32_t kind, need, peer, window;
    int32_t held_count, run_count;
    bool exclusive, behind_writer, uncertain, overdue, in_deadlock;
    bool threaded;  /* another thread may release what the rank holds, or make a call for it */
    bool steady;    /* set by the census: the rank was in this wait in both rounds */
    bool has_words; /* `what` is the words of the wait's kind, and not the name of its call */
    char what[48], call[40];
    char window_name[128];
    struct fs_held_lock held[];
};

static inline const struct fs_peer_run *fs_status_runs(const struct fs_status *status)
{
    return (const struct fs_peer_run *)(status->held + status->held_count);
}

static inline size_t fs_status_bytes(const struct fs_status *status)
{
    return sizeof *status + status->held_count * sizeof *status->held +
           status->run_count * sizeof(struct fs_peer_run);
}

/* Null while that API is not running. */
void fs_status_set_api(enum fs_api api, const struct fs_api_explainer *explainer);
/* Whether the program may call from several threads at once. */

/* On the thread that waits. The result is to be freed. */
struct fs_status *fs_status_of(const struct fs_wait *wait, bool with_held);

/* A window's lock, or an ARMCI mutex. */
static inline bool fs_status_wants_lock(const struct fs_status *status)
{
    return status->need == FS_NEEDS_LOCK || status->need == FS_NEEDS_MUTEX;
}

#endif
