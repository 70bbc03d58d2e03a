/* A store to a mapped page for which the disk has no room would be a SIGBUS. So every byte is
 * reserved on the disk before it is used. */
#include "mpi_shim/observe/record/store.h"

#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 or an errno value. Going beyond `ulimit -f` would raise SIGXFSZ. */
static int reserve(int descriptor, int64_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)bytes > limit.rlim_cur)
        return EFBIG;
    int error;
    while ((error = posix_fallocate(descriptor, 0, bytes)) == EINTR)
        continue;
    return error;
}

/* A file system that copies on write, such as Btrfs, would need new room for each write-back. The
 * others refuse the flag. */
static void write_in_place(int descriptor)
{
    int flags;
    if (ioctl(descriptor, FS_IOC_GETFLAGS, &flags) == 0) {
        flags |= FS_NOCOW_FL;
        ioctl(descriptor, FS_IOC_SETFLAGS, &flags);
    }
}

/* An earlier job may still have a file of that name mapped, so it is replaced and not emptied. */
static int create(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        const bool exists = access(path, F_OK) == 0 || mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!exists)
            return -1;
    }
    unlink(path);
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

int fs_store_open_file(struct fs_store *store, const char *suffix, int64_t bytes, int64_t limit)
{
    char path[PATH_MAX];
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (snprintf(path, sizeof path, "%s/rank-%d%s", fs_profile_folder, rank, suffix) >= PATH_MAX)
        return ENAMETOOLONG;
    const int descriptor = create(path);
    if (descriptor < 0)
        return errno;
    write_in_place(descriptor);
    int error = reserve(descriptor, bytes);
    if (!error) {
        void *memory = mmap(NULL, limit, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (memory != MAP_FAILED) {
            *store = (struct fs_store){memory, limit, descriptor};
            return 0;
        }
        error = errno;
    }
    close(descriptor);
    unlink(path);
    return error;
}

void fs_store_open_memory(struct fs_store *store, int64_t limit)
{
    *store = (struct fs_store){fs_calloc(1, limit), limit, -1};
}

bool fs_store_grow(const struct fs_store *store, int64_t bytes)
{
    return bytes <= store->limit &&
           (store->descriptor < 0 || reserve(store->descriptor, bytes) == 0);
}

void fs_store_close(struct fs_store *store)
{
    if (store->memory && store->descriptor >= 0) {
        munmap(store->memory, store->limit);
        close(store->descriptor);
    } else {
        free(store->memory);
    }
    store->memory = NULL;
}
