/* The table of handles, and their conversion to and from integers. */
#include "mpi_shim/api/win.h"

#include "mpi_shim/runtime/report.h"

struct fs_win *_Atomic *_Atomic fs_handle_pages[FS_MOST_WINDOWS / FS_HANDLES_PER_PAGE];
struct fs_alias fs_alias;

__attribute__((used)) static struct fs_win *_Atomic *retired[FS_MOST_WINDOWS / FS_HANDLES_PER_PAGE];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int used;                /* indices from here on have never been given out */
static int *spare, spare_count; /* those below it that are free again */

static struct fs_win *_Atomic *slot(int index)
{
    return &fs_handle_pages[index / FS_HANDLES_PER_PAGE][index % FS_HANDLES_PER_PAGE];
}

static int new_index(void)
{
    if (used % FS_HANDLES_PER_PAGE == 0) {
        fs_handle_pages[used / FS_HANDLES_PER_PAGE] =
            fs_calloc(FS_HANDLES_PER_PAGE, sizeof(struct fs_win *));
        spare = fs_realloc(spare, used + FS_HANDLES_PER_PAGE, sizeof *spare);
    }
    return used++;
}

bool fs_handle_acquire(struct fs_win *w)
{
    pthread_mutex_lock(&lock);
    const bool has_room = spare_count > 0 || used < FS_MOST_WINDOWS;
    if (has_room) {
        const int index = spare_count > 0 ? spare[--spare_count] : new_index();
        w->handle = (MPI_Win)(uintptr_t)(FS_FIRST_HANDLE + 2 * index);
        *slot(index) = w;
    }
    pthread_mutex_unlock(&lock);
    return has_room;
}

void fs_handle_release(const struct fs_win *w)
{
    const int index = (fs_win_number(w->handle) - FS_FIRST_HANDLE) / 2;
    pthread_mutex_lock(&lock);
    *slot(index) = NULL;
    spare[spare_count++] = index;
    pthread_mutex_unlock(&lock);
}

void fs_handles_stop(void)
{
    /* The pages are kept, so that a leak checker still finds those windows. */
    for (int page = 0; page * FS_HANDLES_PER_PAGE < used; page++)
        retired[page] = atomic_exchange(&fs_handle_pages[page], NULL);
    used = spare_count = 0;
}

void fs_win_visit(void (*visit)(struct fs_win *w, void *context), void *context)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    for (int index = 0; index < used; index++)
        if (*slot(index) && (*slot(index))->is_created)
            visit(*slot(index), context);
    pthread_mutex_unlock(&lock);
}

/* Each pair is a macro or is absent under some ABI. stand_ins.c makes up for the library's part. */
#undef MPI_Win_c2f
#undef PMPI_Win_c2f
#undef MPI_Win_f2c
#undef PMPI_Win_f2c

#define CONVERSIONS(to_number, to_handle)                                                      \
    FS_PUBLIC fs_fortran_int to_number(MPI_Win win);                                           \
    FS_PUBLIC MPI_Win to_handle(fs_fortran_int number);                                        \
    fs_fortran_int to_number(MPI_Win win)                                                      \
    {                                                                                          \
        return fs_is_handle((uintptr_t)win) ? fs_win_number(win) : FS_NEXT(to_number)(win);    \
    }                                                                                          \
    MPI_Win to_handle(fs_fortran_int number)                                                   \
    {                                                                                          \
        return fs_is_handle(number) ? (MPI_Win)(uintptr_t)number : FS_NEXT(to_handle)(number); \
    }

CONVERSIONS(MPI_Win_c2f, MPI_Win_f2c)
CONVERSIONS(PMPI_Win_c2f, PMPI_Win_f2c)
CONVERSIONS(MPI_Win_toint, MPI_Win_fromint)
CONVERSIONS(PMPI_Win_toint, PMPI_Win_fromint)
