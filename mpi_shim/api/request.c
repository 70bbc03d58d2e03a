/* An unfinished operation gets one of MPI's generalised requests. Those have no hook for polling,
 * so the Wait and Test family does it, for as long as any is outstanding. */
#include "mpi_shim/api/request.h"

#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"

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
static atomic_int outstanding;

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

void fs_request_start(MPI_Request *request, int peer, fs_ticket ticket)
{
    if (ticket == FS_DONE) {
        PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, request);
        return;
    }
    PMPI_Grequest_start(describe, release, cancel, NULL, request);
    struct pending *pending = fs_calloc(1, sizeof *pending);
    pending->request = *request;
    pending->ticket = ticket;
    pthread_mutex_lock(&lock);
    if (!queues)
        queues = fs_calloc(fs_job.size, sizeof *queues);
    if (STAILQ_EMPTY(&queues[peer].pending)) {
        STAILQ_INIT(&queues[peer].pending);
        LIST_INSERT_HEAD(&busy, &queues[peer], link);
    }
    STAILQ_INSERT_TAIL(&queues[peer].pending, pending, link);
    outstanding++;
    pthread_mutex_unlock(&lock);
}

void fs_requests_advance(void)
{
    if (outstanding == 0)
        return;
    pthread_mutex_lock(&lock);
    for (struct queue *queue = LIST_FIRST(&busy), *next; queue; queue = next) {
        next = LIST_NEXT(queue, link);
        struct pending *head;
        while ((head = STAILQ_FIRST(&queue->pending)) &&
               fs_shim->backend.test((int)(queue - queues), head->ticket)) {
            STAILQ_REMOVE_HEAD(&queue->pending, link);
            PMPI_Grequest_complete(head->request);
            free(head);
            outstanding--;
        }
        if (!head)
            LIST_REMOVE(queue, link);
    }
    pthread_mutex_unlock(&lock);
}

void fs_requests_stop(void)
{
    fs_shim->backend.wait(FS_ALL_PEERS, FS_LATEST);
    fs_requests_advance();
    free(queues);
}

/* The arguments of any wait, which becomes a loop over the matching test. */
struct wait {
    int (*test)(struct wait *wait, int *done);
    int count, *index, *indices, result;
    MPI_Request *requests;
    MPI_Status *statuses;
};

static int test_one(struct wait *wait, int *done)
{
    return FS_NEXT(PMPI_Test)(wait->requests, done, wait->statuses);
}

static int test_all(struct wait *wait, int *done)
{
    return FS_NEXT(PMPI_Testall)(wait->count, wait->requests, done, wait->statuses);
}

static int test_any(struct wait *wait, int *done)
{
    return FS_NEXT(PMPI_Testany)(wait->count, wait->requests, wait->index, done, wait->statuses);
}

static int test_some(struct wait *wait, int *done)
{
    const int result = FS_NEXT(PMPI_Testsome)(wait->count, wait->requests, wait->index,
                                              wait->indices, wait->statuses);
    *done = result == MPI_SUCCESS && *wait->index != 0;
    return result;
}

static bool is_over(void *argument)
{
    struct wait *wait = argument;
    int done;
    fs_requests_advance();
    wait->result = wait->test(wait, &done);
    return wait->result != MPI_SUCCESS || done;
}

static int wait_for(const char *call, int (*test)(struct wait *, int *), int count,
                    MPI_Request *requests, int *index, int *indices, MPI_Status *statuses)
{
    struct wait wait = {test, count, index, indices, MPI_SUCCESS, requests, statuses};
    fs_shim->await(is_over, &wait, (struct fs_awaited){call, -1, -1});
    return wait.result;
}

FS_ENTRY(Wait, (MPI_Request * request, MPI_Status *status), (request, status), outstanding > 0,
         wait_for(call, test_one, 1, request, NULL, NULL, status))
FS_ENTRY(Waitall, (int count, MPI_Request requests[], MPI_Status statuses[]),
         (count, requests, statuses), outstanding > 0,
         wait_for(call, test_all, count, requests, NULL, NULL, statuses))
FS_ENTRY(Waitany, (int count, MPI_Request requests[], int *index, MPI_Status *status),
         (count, requests, index, status), outstanding > 0,
         wait_for(call, test_any, count, requests, index, NULL, status))
FS_ENTRY(Waitsome,
         (int count, MPI_Request requests[], int *finished, int indices[], MPI_Status statuses[]),
         (count, requests, finished, indices, statuses), outstanding > 0,
         wait_for(call, test_some, count, requests, finished, indices, statuses))

#define TEST_ENTRY(name, parameters, arguments) \
    FS_ENTRIES(name, parameters, arguments, fs_requests_advance(), false, 0)

TEST_ENTRY(Test, (MPI_Request * request, int *done, MPI_Status *status), (request, done, status))
TEST_ENTRY(Testall, (int count, MPI_Request requests[], int *done, MPI_Status statuses[]),
           (count, requests, done, statuses))
TEST_ENTRY(Testany, (int count, MPI_Request requests[], int *index, int *done, MPI_Status *status),
           (count, requests, index, done, status))
TEST_ENTRY(Testsome,
           (int count, MPI_Request requests[], int *finished, int indices[], MPI_Status statuses[]),
           (count, requests, finished, indices, statuses))
TEST_ENTRY(Request_get_status, (MPI_Request request, int *done, MPI_Status *status),
           (request, done, status))

#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
TEST_ENTRY(Request_get_status_all,
           (int count, const MPI_Request requests[], int *done, MPI_Status statuses[]),
           (count, requests, done, statuses))
TEST_ENTRY(Request_get_status_any,
           (int count, const MPI_Request requests[], int *index, int *done, MPI_Status *status),
           (count, requests, index, done, status))
TEST_ENTRY(Request_get_status_some,
           (int count, const MPI_Request requests[], int *finished, int indices[],
            MPI_Status statuses[]),
           (count, requests, finished, indices, statuses))
#endif
