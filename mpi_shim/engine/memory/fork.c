/* The child replaces the arenas by a private mapping of the same file, which costs nothing however
 * much is allocated. Such a mapping shows the parent's later stores until the child writes to the
 * page, so a snapshot is laid over it.
 *
 * The child calls the kernel directly. MPI libraries hook the C library's memory functions, and the
 * hooks take locks that another thread may have held at the time of the fork. */
#include "mpi_shim/engine/memory/fork.h"

#include "mpi_shim/engine/memory/arena.h"
#include "mpi_shim/engine/memory/snapshot.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Guards the next two, and is held from before a fork until after it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fs_segment shared_arenas;
static struct fs_snapshot snapshot;
static bool is_child;

void fs_fork_protect(struct fs_segment arenas)
{
    pthread_mutex_lock(&lock);
    shared_arenas = arenas;
    is_child = false;
    pthread_mutex_unlock(&lock);
}

bool fs_is_forked_child(void) { return is_child; }

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
    fs_arena_before_fork();
    if (shared_arenas.address)
        snapshot = fs_snapshot_take(&shared_arenas);
}

static void in_parent(void)
{
    fs_arena_after_fork(false);
    if (shared_arenas.address)
        fs_snapshot_discard(snapshot);
    pthread_mutex_unlock(&lock);
}

static bool make_writable(char *start, char *end, void *unused)
{
    (void)unused;
    start -= (uintptr_t)start % sysconf(_SC_PAGESIZE);
    return syscall(SYS_mprotect, start, end - start, (long)(PROT_READ | PROT_WRITE)) == 0;
}

static void make_private(const struct fs_segment *arenas)
{
    const long descriptor = fs_segment_descriptor(arenas);
    const bool remapped =
        descriptor >= 0 &&
        syscall(SYS_mmap, arenas->address, arenas->size, (long)PROT_READ,
                (long)(MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE), descriptor, 0L) != -1;
    if (descriptor >= 0)
        close((int)descriptor);
    /* It is better that a store faults than that it reaches the parent. */
    if (!remapped) {
        syscall(SYS_mprotect, arenas->address, arenas->size, (long)PROT_READ);
        return;
    }
    syscall(SYS_madvise, arenas->address, arenas->size, (long)MADV_DONTDUMP);
    /* Strict overcommit and `ulimit -d` count all that is private and writable, and so may refuse
     * the whole. This rank's blocks are what the child is likely to write. */
    if (!make_writable(arenas->address, arenas->address + arenas->size, NULL))
        fs_arena_visit(make_writable, NULL);
}

static void in_child(void)
{
    if (shared_arenas.address) {
        make_private(&shared_arenas);
        fs_snapshot_install(snapshot);
        /* Nothing is shared any more, so the child's own forks need no help. */
        shared_arenas.address = NULL;
    }
    is_child = true;
    fs_arena_after_fork(true);
    pthread_mutex_unlock(&lock);
}

/* Handlers that are registered first run closest to the fork. So the snapshot has what the
 * program's own handlers store before it, and what they store in the child is already private. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}
