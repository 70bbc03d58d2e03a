/* What an origin keeps for the targets of one window. Records appear a page at a time, when an
 * epoch first names one of the page's ranks, and no call has to look at them all. Any thread may
 * call. */
#ifndef FARSIDE_API_EPOCH_TARGETS_H
#define FARSIDE_API_EPOCH_TARGETS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Where an origin stands with one target. */
enum fs_access {
    FS_CLOSED,
    FS_CHANGING, /* some thread is taking it to another state */
    FS_DEFERRED, /* locked by the program; the request has not been sent */
    FS_STASHED,  /* the same, with one operation kept to go with the request */
    FS_UNPOSTED, /* in MPI_Win_start's group; its post has not been seen */
    /* In these an operation goes straight through. */
    FS_POSTED,
    FS_LOCKED,
    FS_TRUSTED, /* locked with MPI_MODE_NOCHECK */
};

struct fs_target {
    _Atomic uint8_t access;
    uint8_t mode;          /* of its lock */
    _Atomic uint8_t epoch; /* counts its deferred locks */
    atomic_bool mapped;    /* the program has a pointer to its memory, so loads need its lock too */
    int next_locked;       /* see `last_locked` */
};

struct fs_mapped_rank {
    int rank;
    struct fs_mapped_rank *_Atomic next;
};

enum { FS_TARGETS_PER_PAGE = 128 };

struct fs_targets {
    struct fs_target *_Atomic *pages;
    int count;
    /* The mapped ranks in ascending order. They are all on this node. */
    struct fs_mapped_rank *_Atomic mapped;
    /* A list of the ranks that MPI_Win_lock_all has locked so far, which ends with -1. */
    atomic_int last_locked;
};

/* The caller's own rank is mapped from the start, and with `all_mapped` every rank is. */
void fs_targets_start(struct fs_targets *targets, int own, int count, bool all_mapped);
void fs_targets_free(struct fs_targets *targets);
/* Marks a rank as mapped. False if it was already. */
bool fs_targets_map(struct fs_targets *targets, int rank);
void fs_targets_note_locked(struct fs_targets *targets, int rank);
struct fs_target *fs_targets_add_page(struct fs_targets *targets, int rank);

static inline struct fs_target *fs_target(struct fs_targets *targets, unsigned rank)
{
    struct fs_target *page = targets->pages[rank / FS_TARGETS_PER_PAGE];
    return &(page ? page : fs_targets_add_page(targets, (int)rank))[rank % FS_TARGETS_PER_PAGE];
}

/* This makes no record. */
static inline enum fs_access fs_target_access(const struct fs_targets *targets, unsigned rank)
{
    const struct fs_target *page = targets->pages[rank / FS_TARGETS_PER_PAGE];
    return page ? page[rank % FS_TARGETS_PER_PAGE].access : FS_CLOSED;
}

#endif
