/* Makes the proxy, and lends it to one thread at a time. */
#include "mpi_shim/api/handle/proxy.h"

#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/report.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static MPI_Comm self;
static MPI_Win proxy;

void fs_proxy_start(void)
{
    proxy = MPI_WIN_NULL;
    PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &self);
    PMPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
}

void fs_proxy_stop(void)
{
    if (proxy != MPI_WIN_NULL)
        FS_NEXT(PMPI_Win_free)(&proxy);
    PMPI_Comm_free(&self);
}

/* The kind that each library can make with no network and no shared-memory file. */
static void make_proxy(void)
{
    void *base;
    const int status = fs_has_quirk(FS_QUIRK_LONE_WINDOW)
                           ? FS_NEXT(PMPI_Win_allocate)(0, 1, MPI_INFO_NULL, self, &base, &proxy)
                           : FS_NEXT(PMPI_Win_create)(NULL, 0, 1, MPI_INFO_NULL, self, &proxy);
    if (status != MPI_SUCCESS)
        fs_die("the MPI library cannot make the one window that the shim needs for error handlers; "
               "free a communicator, and with Open MPI do not exclude osc/sm");
}

struct fs_proxy_use fs_proxy_enter(struct fs_win *w)
{
    pthread_mutex_lock(&lock);
    if (proxy == MPI_WIN_NULL)
        make_proxy();
    FS_NEXT(PMPI_Win_set_errhandler)(proxy, MPI_ERRORS_RETURN);
    const struct fs_proxy_use use = {proxy, fs_alias.w};
    fs_alias.handle = proxy;
    fs_alias.w = w;
    return use;
}

void fs_proxy_leave(struct fs_proxy_use use)
{
    fs_alias.w = use.outer;
    pthread_mutex_unlock(&lock);
}
