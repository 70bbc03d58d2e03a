/* An MPI window as the shim keeps it, and its handle. The MPI library knows nothing of either. */
#ifndef FARSIDE_API_WIN_H
#define FARSIDE_API_WIN_H

#include "mpi_shim/api/entry.h"
#include "mpi_shim/api/epoch/targets.h"
#include "mpi_shim/runtime/abi.h"
#include "mpi_shim/window.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Null unless the shim is in effect and has chosen the engine. */
extern const struct fs_runtime *fs_shim __attribute__((visibility("hidden")));

/* Where MPI_Win_lock_all stands with the members that it locks on first use. */
enum fs_lazy_locks { FS_NO_LAZY_LOCKS, FS_LAZY_LOCKS_LEFT, FS_TAKING_LAZY_LOCKS };

enum { FS_HINTS = 8, FS_HINT_LENGTH = 32 };

struct fs_win {
    struct fs_window *window;
    struct fs_targets targets;
    /* Under a fence that has been used, or MPI_Win_lock_all with MPI_MODE_NOCHECK. */
    atomic_bool open_to_all;
    atomic_bool fenced, locked_all;
    atomic_int locks, null_locks; /* the second are on MPI_PROC_NULL */
    atomic_uint synchronisations;
    int flavour;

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
    char name[MPI_MAX_OBJECT_NAME];
    struct fs_attribute *attributes;
    _Atomic MPI_Errhandler handler; /* a reference, if `holds_handler` */
    atomic_bool holds_handler;
    MPI_Group group;
    MPI_Aint size;
    int unit; /* for MPI_WIN_DISP_UNIT, which is an int: MPI_UNDEFINED if the unit is wider */
    int model;
    char hints[FS_HINTS][FS_HINT_LENGTH]; /* empty for the default */
    char *asserted_kinds;                 /* mpi_assert_memory_alloc_kinds, or null */
    /* MPI_Win_allocate_shared's block, and where each rank's part of it is. */
    char *block, **parts;
    int64_t block_size;
};

/* A handle is an odd number from this range, in C and in Fortran. Libraries whose handles are
 * pointers have none that is odd, and MPICH's encoding has no valid object in the range. */
enum { FS_FIRST_HANDLE = 0x20000001, FS_MOST_WINDOWS = 1 << 25, FS_HANDLES_PER_PAGE = 1 << 12 };

/* They are found without a lock, since a page is never freed. */
extern struct fs_win *_Atomic *_Atomic fs_handle_pages[FS_MOST_WINDOWS / FS_HANDLES_PER_PAGE]
    __attribute__((visibility("hidden")));

/* A handle of the library's that stands for one of our windows for the time being. */
extern struct fs_alias {
    _Atomic MPI_Win handle;
    struct fs_win *_Atomic w;
} fs_alias __attribute__((visibility("hidden")));

static inline bool fs_is_handle(uintptr_t number)
{
    return number % 2 == 1 && (number - FS_FIRST_HANDLE) / 2 < FS_MOST_WINDOWS;
}

static inline fs_fortran_int fs_win_number(MPI_Win handle)
{
    return (fs_fortran_int)(uintptr_t)handle;
}

static inline struct fs_win *fs_win_of(MPI_Win handle)
{
    if (!fs_is_handle((uintptr_t)handle))
        return handle == fs_alias.handle ? fs_alias.w : NULL;
    const uintptr_t index = ((uintptr_t)handle - FS_FIRST_HANDLE) / 2;
    struct fs_win *_Atomic *page = fs_handle_pages[index / FS_HANDLES_PER_PAGE];
    return page ? page[index % FS_HANDLES_PER_PAGE] : NULL;
}

/* The same, for a caller that passes other handles on to the library. That might follow one of ours
 * as a pointer, so one whose window has been freed becomes MPI_WIN_NULL. */
static inline struct fs_win *fs_win_claim(MPI_Win *handle)
{
    struct fs_win *w = fs_win_of(*handle);
    if (!w && fs_is_handle((uintptr_t)*handle))
        *handle = MPI_WIN_NULL;
    return w;
}

/* False if FS_MOST_WINDOWS have one. */
bool fs_handle_acquire(struct fs_win *w);
void fs_handle_release(const struct fs_win *w);
/* Later calls on a window that was never freed go to the library, which says that they are late. */
void fs_handles_stop(void);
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

/* For the cache, before and after a call by which ranks order their work. */
static inline void fs_synchronize(void)
{
    if (fs_shim)
        fs_shim->backend.synchronize();
}

/* Before and after a barrier or a fence, and before an exposure epoch. */
static inline void fs_tend_memory(void)
{
    if (fs_shim)
        fs_shim->backend.tend_memory();
}

/* For a blocking call of the MPI library's. */
#define FS_SYNCHRONIZING(call) \
    (fs_synchronize(), fs_progress_step_aside(), fs_after_synchronizing(call))

static inline int fs_after_synchronizing(int status)
{
    fs_synchronize();
    return status;
}

static inline int fs_peer_of(const struct fs_win *w, int rank)
{
    return fs_member_peer(w->window, rank);
}

#endif
