/* Locks the creation of windows on all hosts of a group, or on none. */
#include "mpi_shim/native/creation_lock.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/quirks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static bool may_collide(MPI_Comm comm)
{
    if (!fs_has_quirk(FS_QUIRK_SHARED_FILE_NAME))
        return false;
    int size, everyone;
    PMPI_Comm_size(comm, &size);
    PMPI_Comm_size(MPI_COMM_WORLD, &everyone);
    /* The file exists only where a group has two members on a host. */
    return size >= 2 && everyone - size >= 2;
}

/* The lock is a flock on a folder of the launcher's, held by the group's first member on each host.
 * It leaves no file, and also holds between groups that started ARMCI separately. */
static int open_folder(MPI_Comm comm)
{
    MPI_Comm host;
    int rank, size;
    PMPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    PMPI_Comm_rank(host, &rank);
    PMPI_Comm_size(host, &size);
    PMPI_Comm_free(&host);
    const char *folder = getenv("PMIX_SERVER_TMPDIR");
    return rank == 0 && size > 1 ? open(folder ? folder : "/dev/shm", O_RDONLY | O_CLOEXEC) : -1;
}

int fs_creation_lock(MPI_Comm comm)
{
    if (!may_collide(comm))
        return -1;
    int rank;
    PMPI_Comm_rank(comm, &rank);
    const int folder = open_folder(comm);
    /* Two groups could each hold a host that the other needs, so it is all hosts or none. */
    for (int64_t span = FS_MILLISECOND;; span = span < FS_SECOND / 8 ? 2 * span : span) {
        const bool taken =
            folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (fs_all(comm, !taken))
            return folder;
        if (folder >= 0)
            flock(folder, LOCK_UN);
        /* The clock's low digits give each group a different pause. */
        if (rank == 0)
            fs_sleep(fs_now() % span * 1009 % span);
        PMPI_Barrier(comm);
    }
}

void fs_creation_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}
