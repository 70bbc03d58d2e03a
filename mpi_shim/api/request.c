/* An unfinished operation gets one of MPI's generalised requests. Those have no hook for polling,
 * so wait.c completes them before the library is asked about them. */
#include "mpi_shim/api/request.h"

#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/lock_order.h"
#include "mpi_shim/runtime/report.h"
#include "strided/layout.h"

#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>

struct pending {
    STAILQ_ENTRY(pending) link;
    MPI_Request request;
    fs_ticket ticket;
};

/* A peer's tickets complete in order, so only the head of its queue is ever tested. */
struct queue {
    STAILQ_HEAD(, pending) pending;
    LIST_ENTRY(queue) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue *queues; /* by peer */
static LIST_HEAD(, queue) busy;
static void *by_handle; /* a search tree of the same */
atomic_int fs_requests_outstanding;

static void lock_requests(void)
{
    fs_lock_order_enter(FS_REQUEST_LOCK);
    pthread_mutex_lock(&lock);
}

static void unlock_requests(void)
{
    pthread_mutex_unlock(&lock);
    fs_lock_order_leave(FS_REQUEST_LOCK);
}

static int compare_handles(const void *a, const void *b)
{
    return fs_order((intptr_t)((const struct pending *)a)->request,
                    (intptr_t)((const struct pending *)b)->request);
}

static int describe(void *unused, MPI_Status *status)
{
    (void)unused;
    status->MPI_SOURCE = MPI_ANY_SOURCE;
    status->MPI_TAG = MPI_ANY_TAG;
    PMPI_Status_set_cancelled(status, false);
    return PMPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int release(void *unused)
{
    (void)unused;
    return MPI_SUCCESS;
}

/* The standard lets no one-sided operation be cancelled. */
static int cancel(void *unused, int complete)
{
    (void)unused, (void)complete;
    return MPI_SUCCESS;
}

MPI_Request fs_request_new(void)
{
    MPI_Request request;
    PMPI_Grequest_start(describe, release, cancel, NULL, &request);
    return request;
}

void fs_request_start(MPI_Request *request, int peer, fs_ticket ticket)
{
    if (ticket == FS_DONE) {
        PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, request);
        return;
    }
    *request = fs_request_new();
    struct pending *pending = fs_calloc(1, sizeof *pending);
    pending->request = *request;
    pending->ticket = ticket;
    lock_requests();
    if (!queues)
        queues = fs_calloc(fs_job.size, sizeof *queues);
    if (STAILQ_EMPTY(&queues[peer].pending)) {
        STAILQ_INIT(&queues[peer].pending);
        LIST_INSERT_HEAD(&busy, &queues[peer], link);
    }
    STAILQ_INSERT_TAIL(&queues[peer].pending, pending, link);
    fs_tree_add(pending, &by_handle, compare_handles);
    fs_requests_outstanding++;
    unlock_requests();
}

void fs_requests_advance(void)
{
    if (fs_requests_outstanding == 0)
        return;
    lock_requests();
    for (struct queue *queue = LIST_FIRST(&busy), *next; queue; queue = next) {
        next = LIST_NEXT(queue, link);
        struct pending *head;
        while ((head = STAILQ_FIRST(&queue->pending)) &&
               fs_shim->backend.test((int)(queue - queues), head->ticket)) {
            STAILQ_REMOVE_HEAD(&queue->pending, link);
            tdelete(head, &by_handle, compare_handles);
            PMPI_Grequest_complete(head->request);
            free(head);
            fs_requests_outstanding--;
        }
        if (!head)
            LIST_REMOVE(queue, link);
    }
    unlock_requests();
}

void fs_requests_stop(void)
{
    fs_shim->backend.wait(FS_ALL_PEERS, FS_LATEST);
    fs_requests_advance();
    free(queues);
}

bool fs_request_is_pending(MPI_Request request)
{
    lock_requests();
    const bool found = tfind(&(struct pending){.request = request}, &by_handle, compare_handles);
    unlock_requests();
    return found;
}
