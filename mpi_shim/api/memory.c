/* Memory for windows. MPI_Alloc_mem draws on the arena, so that node-mates can map it. */
#include "mpi_shim/api/errors.h"
#include "mpi_shim/api/hints.h"
#include "mpi_shim/device/buffer.h"

#include <search.h>
#include <stdlib.h>

/* Before MPI-4 a library knows nothing of alignment, so without an arena those blocks are ours. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *aligned_blocks;

static void lock_blocks(void) { pthread_mutex_lock(&lock); }
static void unlock_blocks(void) { pthread_mutex_unlock(&lock); }

/* A forked child may free memory, so it must not inherit the lock from a thread that it lacks. */
__attribute__((constructor)) static void hold_lock_across_fork(void)
{
    pthread_atfork(lock_blocks, unlock_blocks, unlock_blocks);
}

static int by_address(const void *a, const void *b) { return fs_order((intptr_t)a, (intptr_t)b); }

static bool allocate_aligned(MPI_Aint size, int64_t alignment, void **memory)
{
    if (posix_memalign(memory, fs_max(alignment, _Alignof(max_align_t)), fs_max(size, 1)) != 0)
        return false;
    pthread_mutex_lock(&lock);
    const bool listed = tsearch(*memory, &aligned_blocks, by_address);
    pthread_mutex_unlock(&lock);
    if (!listed)
        free(*memory);
    return listed;
}

static bool release_aligned(void *memory)
{
    pthread_mutex_lock(&lock);
    const bool listed = tdelete(memory, &aligned_blocks, by_address);
    pthread_mutex_unlock(&lock);
    if (listed)
        free(memory);
    return listed;
}

static bool allocate(MPI_Aint size, MPI_Info info, void **memory)
{
    if (!fs_shim || size < 0 || !memory)
        return false;
    const int64_t alignment = fs_hinted_alignment(info);
    *memory = fs_shim->memory->allocate(size, alignment);
    return *memory || (alignment > 0 && allocate_aligned(size, alignment, memory));
}

FS_ENTRY(Alloc_mem) { return allocate(size, info, memory) ? MPI_SUCCESS : FS_PASS(Alloc_mem); }

FS_ENTRY(Free_mem)
{
    const bool is_ours = fs_shim && (fs_shim->memory->release(memory) || release_aligned(memory));
    return is_ours ? MPI_SUCCESS : FS_PASS(Free_mem);
}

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
    if (size > 0 && fs_device_holds_address(base))
        return fs_win_error(w, call, MPI_ERR_RMA_ATTACH,
                            "the memory at %p is device memory, which only the MPI library's "
                            "windows can hold; create the window with cuda or rocm in the hint "
                            "mpi_assert_memory_alloc_kinds, or set FARSIDE_BACKEND=native",
                            base);
    if (!fs_shim->memory->attach(w->window, base, size))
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
    if (!fs_shim->memory->detach(w->window, base))
        return fs_win_error(w, call, MPI_ERR_RMA_ATTACH, "nothing is attached at %p", base);
    return MPI_SUCCESS;
}

FS_WINDOW_ENTRY(Win_attach, attach(w, call, base, size))
FS_WINDOW_ENTRY(Win_detach, detach(w, call, base))
