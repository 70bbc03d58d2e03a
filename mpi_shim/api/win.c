/* Carriers, and the table of their handles. */
#include "mpi_shim/api/win.h"

#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/report.h"

struct fs_win_slot *_Atomic fs_win_slots[FS_WIN_BUCKETS];

/* Keeps collectives on `self` apart, and a handle from being reused before its slot is empty. It is
 * recursive because an attribute's callback may free another window. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static MPI_Comm self;

void fs_carriers_start(void)
{
    PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &self);
    PMPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
}

/* Later calls on a window that was never freed go to the library, which says that they are late. */
void fs_carriers_stop(void)
{
    for (int bucket = 0; bucket < FS_WIN_BUCKETS; bucket++)
        for (struct fs_win_slot *slot = fs_win_slots[bucket]; slot; slot = slot->next)
            slot->handle = MPI_WIN_NULL;
    PMPI_Comm_free(&self);
}

static struct fs_win_slot *slot_holding(MPI_Win handle, const struct fs_win *w)
{
    struct fs_win_slot *slot = *fs_win_bucket(handle);
    while (slot && slot->win != w)
        slot = slot->next;
    return slot;
}

static void enter(struct fs_win *w)
{
    struct fs_win_slot *slot = slot_holding(w->handle, NULL);
    if (!slot) {
        slot = fs_calloc(1, sizeof *slot);
        slot->next = *fs_win_bucket(w->handle);
        slot->handle = MPI_WIN_NULL;
        *fs_win_bucket(w->handle) = slot;
    }
    slot->win = w;
    slot->handle = w->handle;
}

int fs_carrier_acquire(struct fs_win *w)
{
    pthread_mutex_lock(&lock);
    /* The kind that each library can make with no network and no shared-memory file. */
    void *base;
    const int status =
        fs_has_quirk(FS_QUIRK_LONE_WINDOW)
            ? FS_NEXT(PMPI_Win_allocate)(0, 1, MPI_INFO_NULL, self, &base, &w->handle)
            : FS_NEXT(PMPI_Win_create)(NULL, 0, 1, MPI_INFO_NULL, self, &w->handle);
    if (status == MPI_SUCCESS) {
        PMPI_Win_set_errhandler(w->handle, MPI_ERRORS_ARE_FATAL);
        PMPI_Win_set_name(w->handle, "");
        enter(w);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

int fs_carrier_release(struct fs_win *w)
{
    pthread_mutex_lock(&lock);
    struct fs_win_slot *slot = slot_holding(w->handle, w);
    MPI_Win handle = w->handle;
    const int status = FS_NEXT(PMPI_Win_free)(&handle);
    slot->handle = MPI_WIN_NULL;
    slot->win = NULL;
    pthread_mutex_unlock(&lock);
    return status;
}

void fs_win_visit(void (*visit)(struct fs_win *w, void *context), void *context)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    for (int bucket = 0; bucket < FS_WIN_BUCKETS; bucket++)
        for (struct fs_win_slot *slot = fs_win_slots[bucket]; slot; slot = slot->next)
            if (slot->handle != MPI_WIN_NULL && slot->win->is_created)
                visit(slot->win, context);
    pthread_mutex_unlock(&lock);
}
