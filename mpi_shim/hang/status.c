/* Puts a status together from the wait's own explanation and from what the APIs know. */
#include "mpi_shim/hang/status.h"

#include "mpi_shim/hang/call.h"
#include "mpi_shim/lifecycle/own_threads.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/ranks.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct fs_api_explainer *_Atomic apis[FS_APIS];

static const char *const words_of[] = {
#define WAIT(name, cost, words) words,
#include "mpi_shim/runtime/waits.def"
};

void fs_status_set_api(enum fs_api api, const struct fs_api_explainer *explainer)
{
    apis[api] = explainer;
}

static void add_members(struct fs_peer_set *set, MPI_Comm comm)
{
    int size;
    PMPI_Comm_size(comm, &size);
    /* Translating can take as long as the job is large, for each rank. */
    int *peers = size < fs_job.size ? fs_comm_ranks_in(comm, fs_job.comm) : NULL;
    for (int rank = 0; rank < size; rank++)
        fs_peer_set_add(set, peers ? peers[rank] : rank);
    free(peers);
}

/* A communicator has no name that its members share, so it goes by a hash of who they are. Two with
 * the same members then pass for one, which can hide a deadlock but never invents one. */
static void explain_collective(struct fs_explanation *explanation, enum fs_wait_kind kind)
{
    const struct fs_collective *collective = explanation->collective;
    struct fs_peer_set *members = &explanation->peers;
    add_members(members, collective->comm);
    uint64_t hash = 0;
    for (const struct fs_peer_run *run = members->runs; run < members->runs + members->run_count;
         run++)
        hash = (hash ^ ((uint64_t)run->first << 32 | (uint32_t)run->count)) * 0x100000001b3;
    explanation->need = FS_NEEDS_MEMBERS;
    explanation->resource = (struct fs_resource){(int64_t)hash, -1, (int32_t)kind};
}

static void ask_api(const struct fs_api_explainer *api, struct fs_status *status, int most_held)
{
    if (status->held_count < most_held)
        status->held_count +=
            api->list_held(status->held + status->held_count, most_held - status->held_count);
    if (!api->name_window || status->window < 0 || !fs_progress_may_call_mpi())
        return;
    char name[MPI_MAX_OBJECT_NAME] = "";
    api->name_window(status->window, name);
    snprintf(status->window_name, sizeof status->window_name, "%s", name);
    fs_make_printable(status->window_name, sizeof status->window_name);
}

struct fs_status *fs_status_of(const struct fs_wait *wait, bool with_held)
{
    struct fs_explanation explanation = {0};
    if (wait->explain)
        wait->explain(wait->argument, &explanation);
    if (explanation.collective && fs_progress_may_call_mpi())
        explain_collective(&explanation, wait->awaited.kind);
    const int most_held = with_held ? FS_MOST_HELD : 0;
    const size_t run_bytes = explanation.peers.run_count * sizeof *explanation.peers.runs;
    struct fs_status *status =
        fs_calloc(1, sizeof *status + most_held * sizeof *status->held + run_bytes);
    status->serial = wait->serial;
    status->waited = fs_now() - wait->start;
    status->overdue = wait->overdue;
    status->in_deadlock = wait->in_deadlock;
    status->kind = wait->awaited.kind;
    status->peer = wait->awaited.peer;
    status->window = wait->awaited.window;
    status->need = explanation.need;
    status->resource = explanation.resource;
    status->exclusive = explanation.exclusive;
    status->behind_writer = explanation.behind_writer;
    status->uncertain = explanation.uncertain;
    status->threaded = fs_job.threaded && fs_program_has_other_threads();
    const char *call = explanation.call ? explanation.call : fs_current_call();
    snprintf(status->call, sizeof status->call, "%s", call ? call : "");
    const char *words = words_of[wait->awaited.kind];
    status->has_words = words != NULL;
    snprintf(status->what, sizeof status->what, "%s", words ? words : wait->awaited.call);

    for (int i = 0; i < FS_APIS; i++) {
        const struct fs_api_explainer *api = apis[i];
        if (api)
            ask_api(api, status, most_held);
    }
    status->run_count = explanation.peers.run_count;
    if (run_bytes)
        memcpy(status->held + status->held_count, explanation.peers.runs, run_bytes);
    free(explanation.peers.runs);
    return status;
}
