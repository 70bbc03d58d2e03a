/* A notification is an empty message, sent after a fence. */
#include "armci/notify.h"

#include "armci/state.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct {
    atomic_int sent, received;
} * counts;

void fs_notify_start(void) { counts = fs_calloc(fs_armci.size, sizeof *counts); }

void fs_notify_stop(void) { free(counts); }

int armci_notify(int proc)
{
    MPI_Request request;
    fs_check_rank(__func__, proc);
    fs_armci.runtime->backend.flush(fs_armci.peer_of[proc]);
    PMPI_Isend(NULL, 0, MPI_BYTE, proc, FS_TAG_NOTIFY, fs_armci.internal, &request);
    PMPI_Request_free(&request);
    return ++counts[proc].sent;
}

int armci_notify_wait(int proc, int *number)
{
    MPI_Request request;
    fs_check_rank(__func__, proc);
    PMPI_Irecv(NULL, 0, MPI_BYTE, proc, FS_TAG_NOTIFY, fs_armci.internal, &request);
    fs_armci.runtime->await_request(&request, MPI_STATUS_IGNORE,
                                    (struct fs_awaited){__func__, fs_armci.peer_of[proc], -1});
    const int received = ++counts[proc].received;
    if (number)
        *number = received;
    return received;
}
