/* Memory for windows. MPI_Alloc_mem draws on the arena, so that node-mates can map it. */
#include "mpi_shim/api/errors.h"
#include "mpi_shim/api/hints.h"

static bool allocate(MPI_Aint size, MPI_Info info, void **memory)
{
    return fs_shim && size >= 0 && memory &&
           (*memory = fs_shim->backend.allocate(size, fs_hinted_alignment(info)));
}

FS_ENTRY(Alloc_mem, (MPI_Aint size, MPI_Info info, void *memory), (size, info, memory),
         allocate(size, info, memory), MPI_SUCCESS)
FS_ENTRY(Free_mem, (void *memory), (memory), fs_shim && fs_shim->backend.release(memory),
         MPI_SUCCESS)

static int not_dynamic(const struct fs_win *w, const char *call)
{
    return fs_win_error(w, call, MPI_ERR_RMA_FLAVOR, "the window is not a dynamic one");
}

static int attach(struct fs_win *w, const char *call, void *base, MPI_Aint size)
{
    if (w->flavour != MPI_WIN_FLAVOR_DYNAMIC)
        return not_dynamic(w, call);
    if (size < 0)
        return fs_win_error(w, call, MPI_ERR_SIZE, "the size is %ld", (long)size);
    if (!fs_shim->backend.attach(w->window, base, size))
        return fs_win_error(
            w, call, MPI_ERR_RMA_ATTACH,
            "the %ld bytes at %p overlap attached memory, or there is no memory to list them",
            (long)size, base);
    return MPI_SUCCESS;
}

static int detach(struct fs_win *w, const char *call, const void *base)
{
    if (w->flavour != MPI_WIN_FLAVOR_DYNAMIC)
        return not_dynamic(w, call);
    if (!fs_shim->backend.detach(w->window, base))
        return fs_win_error(w, call, MPI_ERR_RMA_ATTACH, "nothing is attached at %p", base);
    return MPI_SUCCESS;
}

FS_WINDOW_ENTRY(Win_attach, (MPI_Win win, void *base, MPI_Aint size), (win, base, size),
                attach(w, call, base, size))
FS_WINDOW_ENTRY(Win_detach, (MPI_Win win, const void *base), (win, base), detach(w, call, base))
