/* The memory is a memfd, which has no name to leave behind after a crash and does not count
 * against /dev/shm. The others open it through /proc, which admits the same user alone. */
#include "mpi_shim/engine/segment.h"

#include "mpi_shim/runtime/job.h"

#include <errno.h>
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

static void *map_whole(int descriptor, int64_t size, void *hint)
{
    return mmap(hint, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
}

/* After mlockall(MCL_FUTURE) the kernel faults in all of a new mapping. Growing one that has been
 * unlocked faults in nothing, so this starts from one page, and then locks pages as they are used.
 */
static void *map_sparse(int descriptor, int64_t size, void *hint)
{
    const int64_t page = sysconf(_SC_PAGESIZE);
    void *first = map_whole(descriptor, page, hint);
    if (first == MAP_FAILED)
        return MAP_FAILED;
    const bool locked = msync(first, page, MS_INVALIDATE) != 0 && errno == EBUSY;
    if (!locked) {
        munmap(first, page);
        return map_whole(descriptor, size, hint);
    }
    munlock(first, page);
    void *address = mremap(first, page, size, MREMAP_MAYMOVE);
    if (address == MAP_FAILED)
        munmap(first, page);
    else
        mlock2(address, size, MLOCK_ONFAULT);
    return address;
}

static void *map(int descriptor, int64_t size, void *hint, bool sparse)
{
    if (descriptor < 0)
        return NULL;
    void *address = (sparse ? map_sparse : map_whole)(descriptor, size, hint);
    if (address == MAP_FAILED)
        return NULL;
    /* A core dump would touch, and so allocate, every page. */
    madvise(address, size, MADV_DONTDUMP);
    return address;
}

/* Leaves the file open if it succeeds. */
static struct fs_segment share(MPI_Comm comm, int64_t size, void *hint, bool sparse)
{
    int rank, descriptor = -1;
    struct offer offer = {.pid = getpid()};
    void *address = NULL;
    PMPI_Comm_rank(comm, &rank);
    if (rank == 0) {
        offer.descriptor = descriptor = create(size, &offer.file);
        offer.address = address = map(descriptor, size, hint, sparse);
    }
    PMPI_Bcast(&offer, sizeof offer, MPI_BYTE, 0, comm);
    if (rank != 0 && offer.address) {
        descriptor = reopen(&offer);
        address = map(descriptor, size, offer.address, sparse);
    }
    if (fs_all(comm, address != NULL))
        return (struct fs_segment){address, size, descriptor, offer.file.st_dev, offer.file.st_ino};
    if (descriptor >= 0)
        close(descriptor);
    if (address)
        munmap(address, size);
    return (struct fs_segment){.descriptor = -1};
}

void *fs_segment_share(MPI_Comm comm, int64_t size, void *hint)
{
    const struct fs_segment segment = share(comm, size, hint, false);
    if (segment.address)
        close(segment.descriptor);
    return segment.address;
}

struct fs_segment fs_segment_share_sparse(MPI_Comm comm, int64_t size, void *hint)
{
    struct fs_segment segment = share(comm, size, hint, true);
    /* If a standard stream is closed the file has its number, and would get what is printed. */
    if (segment.address && segment.descriptor <= STDERR_FILENO) {
        const int low = segment.descriptor;
        segment.descriptor = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
    }
    return segment;
}

int fs_segment_descriptor(const struct fs_segment *segment)
{
    struct stat file;
    const bool ours = fstat(segment->descriptor, &file) == 0 && file.st_dev == segment->device &&
                      file.st_ino == segment->inode;
    return ours ? segment->descriptor : -1;
}

void fs_segment_unmap(const struct fs_segment *segment)
{
    munmap(segment->address, segment->size);
    if (fs_segment_descriptor(segment) >= 0)
        close(segment->descriptor);
}
