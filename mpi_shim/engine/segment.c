/* The memory is a memfd, which has no name to leave behind after a crash and does not count
 * against /dev/shm. The others open it through /proc, which admits the same user alone. */
#include "mpi_shim/engine/segment.h"

#include "mpi_shim/runtime/job.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

struct offer {
    void *address;
    pid_t pid;
    int descriptor;
    struct stat file;
};

static int create(int64_t size, struct stat *file)
{
    /* Past this limit ftruncate raises a signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)size)
        return -1;
    const int descriptor = memfd_create("farside", MFD_CLOEXEC);
    if (descriptor >= 0 && (fchmod(descriptor, S_IRUSR | S_IWUSR) != 0 ||
                            ftruncate(descriptor, size) != 0 || fstat(descriptor, file) != 0)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

/* In another PID namespace the path can name some other file, which must not even be opened. */
static int reopen(const struct offer *offer)
{
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)offer->pid, offer->descriptor);
    if (stat(path, &file) != 0 || file.st_dev != offer->file.st_dev ||
        file.st_ino != offer->file.st_ino || file.st_size != offer->file.st_size ||
        file.st_ctim.tv_nsec != offer->file.st_ctim.tv_nsec)
        return -1;
    return open(path, O_RDWR | O_CLOEXEC);
}

static void *map(int descriptor, int64_t size, void *hint)
{
    if (descriptor < 0)
        return NULL;
    void *address =
        mmap(hint, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
    if (address == MAP_FAILED)
        return NULL;
    /* A core dump would touch, and so allocate, every page. */
    madvise(address, size, MADV_DONTDUMP);
    return address;
}

void *fs_segment_share(MPI_Comm comm, int64_t size, void *hint)
{
    int rank, descriptor = -1;
    struct offer offer = {.pid = getpid()};
    void *address = NULL;
    PMPI_Comm_rank(comm, &rank);
    if (rank == 0) {
        offer.descriptor = descriptor = create(size, &offer.file);
        offer.address = address = map(descriptor, size, hint);
    }
    PMPI_Bcast(&offer, sizeof offer, MPI_BYTE, 0, comm);
    if (rank != 0 && offer.address) {
        descriptor = reopen(&offer);
        address = map(descriptor, size, offer.address);
    }
    const bool everywhere = fs_all(comm, address != NULL);
    if (descriptor >= 0)
        close(descriptor);
    if (address && !everywhere)
        munmap(address, size);
    return everywhere ? address : NULL;
}
