/* An MPI window as the shim keeps it.
 *
 * Its handle is that of an empty window of the MPI library's on this process alone, the carrier.
 * Names, error handlers, users' attributes and Fortran handles so need no code here. */
#ifndef FARSIDE_API_WIN_H
#define FARSIDE_API_WIN_H

#include "mpi_shim/api/entry.h"
#include "mpi_shim/api/epoch/targets.h"
#include "mpi_shim/window.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Null unless the shim is in effect and has chosen the engine. */
extern const struct fs_runtime *fs_shim __attribute__((visibility("hidden")));

/* Where MPI_Win_lock_all stands with the members that it locks on first use. */
enum fs_lazy_locks { FS_NO_LAZY_LOCKS, FS_LAZY_LOCKS_LEFT, FS_TAKING_LAZY_LOCKS };

enum { FS_HINTS = 7, FS_HINT_LENGTH = 32 };

struct fs_win {
    struct fs_window *window;
    struct fs_targets targets;
    /* Under a fence that has been used, or MPI_Win_lock_all with MPI_MODE_NOCHECK. */
    atomic_bool open_to_all;
    atomic_bool fenced, locked_all;
    atomic_int locks, null_locks; /* the second are on MPI_PROC_NULL */
    atomic_uint synchronisations;

    atomic_int references; /* the handle's, and one for each struct fs_deferred_lock */
    atomic_int lazy_locks; /* enum fs_lazy_locks */
    _Atomic uint8_t lock_all_epoch;

    /* The one operation that waits to leave with its lock: its rank, or -1. */
    atomic_int stashed;
    struct {
        struct fs_transfer transfer;
        struct fs_layout target, source, result;
        char operand[FS_LARGEST_ELEMENT];
    } stash;

    int *started, started_count; /* MPI_Win_start's ranks; null outside that epoch */
    int *posted, posted_count;   /* MPI_Win_post's; the count is -1 outside that epoch */

    atomic_bool is_created; /* `window` is set */
    MPI_Win handle;
    MPI_Group group;
    MPI_Aint size;
    int unit; /* for MPI_WIN_DISP_UNIT, which is an int: MPI_UNDEFINED if the unit is wider */
    int flavour, model;
    char hints[FS_HINTS][FS_HINT_LENGTH]; /* empty for the default */
    /* MPI_Win_allocate_shared's block, and where each rank's part of it is. */
    char *block, **parts;
    int64_t block_size;
};

/* Handles are found without a lock: a slot is never freed, only emptied and used again. */
enum { FS_WIN_BUCKETS = 1024 };
struct fs_win_slot {
    _Atomic MPI_Win handle;
    struct fs_win *_Atomic win;
    struct fs_win_slot *next;
};
extern struct fs_win_slot *_Atomic fs_win_slots[FS_WIN_BUCKETS]
    __attribute__((visibility("hidden")));

static inline struct fs_win_slot *_Atomic *fs_win_bucket(MPI_Win handle)
{
    return &fs_win_slots[((uint64_t)(uintptr_t)handle * 0x9e3779b97f4a7c15U >> 40) %
                         FS_WIN_BUCKETS];
}

static inline struct fs_win *fs_win_of(MPI_Win handle)
{
    for (struct fs_win_slot *slot = *fs_win_bucket(handle); slot; slot = slot->next)
        if (slot->handle == handle)
            return slot->win;
    return NULL;
}

void fs_carriers_start(void);
void fs_carriers_stop(void);
/* These return an MPI error code. Releasing runs the program's attribute callbacks. */
int fs_carrier_acquire(struct fs_win *w);
int fs_carrier_release(struct fs_win *w);
/* For each window that has been created, while none can be freed. Visits none if another thread is
 * creating or freeing one. */
void fs_win_visit(void (*visit)(struct fs_win *w, void *context), void *context);

static inline void fs_win_release(struct fs_win *w)
{
    if (--w->references > 0)
        return;
    fs_targets_free(&w->targets);
    free(w);
}

static inline int fs_peer_of(const struct fs_win *w, int rank)
{
    return fs_member_peer(w->window, rank);
}

#endif
