/* Keeps each message until MPI has sent or received all of it. */
#include "mpi_shim/hang/messages.h"

#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/tags.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct parcel {
    TAILQ_ENTRY(parcel) link;
    MPI_Request request;
    int sender; /* or OURS */
    int64_t data[];
};
enum { OURS = -1 };

static TAILQ_HEAD(, parcel) parcels = TAILQ_HEAD_INITIALIZER(parcels);
/* Messages sent, less those received. Over the job that adds up to those on their way. */
static int64_t balance;

static struct parcel *new_parcel(int sender, size_t bytes)
{
    struct parcel *parcel = fs_calloc(1, sizeof *parcel + bytes);
    parcel->sender = sender;
    TAILQ_INSERT_TAIL(&parcels, parcel, link);
    return parcel;
}

void fs_hang_send(int peer, struct fs_hang_message message, const void *body, size_t body_bytes)
{
    struct parcel *parcel = new_parcel(OURS, sizeof message + body_bytes);
    memcpy(parcel->data, &message, sizeof message);
    if (body)
        memcpy((char *)parcel->data + sizeof message, body, body_bytes);
    PMPI_Isend(parcel->data, (int)(sizeof message + body_bytes), MPI_BYTE, peer, FS_TAG_HANG,
               fs_job.comm, &parcel->request);
    balance++;
}

/* A long message needs more from its sender, which may have left its wait, so this does not block.
 */
static bool start_receiving(void)
{
    MPI_Message message;
    MPI_Status status;
    int found, bytes;
    PMPI_Improbe(MPI_ANY_SOURCE, FS_TAG_HANG, fs_job.comm, &found, &message, &status);
    if (!found)
        return false;
    PMPI_Get_count(&status, MPI_BYTE, &bytes);
    struct parcel *parcel = new_parcel(status.MPI_SOURCE, bytes);
    PMPI_Imrecv(parcel->data, bytes, MPI_BYTE, &message, &parcel->request);
    return true;
}

void fs_hang_receive(void (*take)(void *context, int peer, const struct fs_hang_message *message),
                     void *context)
{
    while (start_receiving())
        balance--;
    for (struct parcel *parcel = TAILQ_FIRST(&parcels), *next; parcel; parcel = next) {
        int done;
        FS_NEXT(PMPI_Test)(&parcel->request, &done, MPI_STATUS_IGNORE);
        if (done && parcel->sender != OURS && take)
            take(context, parcel->sender, (const struct fs_hang_message *)parcel->data);
        next = TAILQ_NEXT(parcel, link);
        if (done) {
            TAILQ_REMOVE(&parcels, parcel, link);
            free(parcel);
        }
    }
}

void fs_hang_messages_stop(void)
{
    for (int64_t unmatched = 1; unmatched > 0;) {
        fs_hang_receive(NULL, NULL);
        PMPI_Allreduce(&balance, &unmatched, 1, MPI_INT64_T, MPI_SUM, fs_job.comm);
    }
    while (!TAILQ_EMPTY(&parcels))
        fs_hang_receive(NULL, NULL);
    balance = 0;
}
