/* Each function here times the runtime's function of the same name. */
#include "mpi_shim/observe/layer.h"

#include "mpi_shim/observe/library_call.h"
#include "mpi_shim/observe/record/live_windows.h"
#include "mpi_shim/observe/record/span.h"
#include "mpi_shim/observe/record/windows.h"

#include <stdio.h>

_Static_assert((int)FS_MOST_PATHS <= FS_NO_PATH, "the stored format has no room for a path");

static struct fs_runtime inner;

static struct fs_subject subject_of(enum fs_cost cost, const struct fs_window *window, int rank)
{
    return (struct fs_subject){(int16_t)cost, (int16_t)inner.backend.path_of(window, rank),
                               window->profile_row, fs_member_peer(window, rank)};
}

static struct fs_subject subject_of_transfer(const struct fs_window *window,
                                             const struct fs_transfer *transfer)
{
    const bool one = transfer->action == FS_FETCH &&
                     transfer->target->size == fs_element_size[transfer->element];
    return subject_of(fs_cost_of(one, transfer->op), window, transfer->rank);
}

/* Whether what goes to a member can still be on its way when the call returns. */
static bool is_remote(const struct fs_window *window, int rank)
{
    return !inner.sync || inner.sync->lock_is_remote(window, rank);
}

static void end_transfer(struct fs_span *span, const struct fs_window *window,
                         const struct fs_transfer *transfer, fs_ticket ticket)
{
    span->bytes = transfer->target->size;
    if (ticket != FS_DONE ||
        (!fs_has_result(transfer->action) && is_remote(window, transfer->rank)))
        fs_span_end_pending(span, ticket);
    else
        fs_span_end(span);
}

static fs_ticket transfer(struct fs_window *window, const struct fs_transfer *transfer)
{
    const struct fs_subject subject = subject_of_transfer(window, transfer);
    if (transfer->action <= FS_GET && inner.backend.mapping(window, transfer->rank) &&
        fs_is_brief(transfer->target->size)) {
        const int64_t start = fs_brief_begin();
        const fs_ticket ticket = inner.backend.transfer(window, transfer);
        fs_brief_end(start, subject, transfer->target->size);
        return ticket;
    }
    struct fs_span span;
    fs_span_begin(&span, subject);
    const fs_ticket ticket = inner.backend.transfer(window, transfer);
    end_transfer(&span, window, transfer, ticket);
    return ticket;
}

/* This subject stands only if no transfer is found to charge. With threads, another one's wait has
 * probably claimed them. */
static void begin_completion(struct fs_span *span)
{
    const struct fs_subject subject =
        fs_plain_subject(inner.threaded ? FS_COST_PUT : FS_COST_EPOCH);
    fs_span_begin(span, subject);
    span->count = 0;
}

static bool test(int peer, fs_ticket ticket)
{
    if (!fs_pending_any())
        return inner.backend.test(peer, ticket);
    struct fs_span span;
    begin_completion(&span);
    const bool done = inner.backend.test(peer, ticket);
    /* A test that fails inside a wait says nothing of what that wait is for. */
    if (done || span.counts)
        fs_span_awaits((struct fs_completion){peer, FS_NO_WINDOW, ticket, .is_partial = !done});
    fs_span_end(&span);
    return done;
}

static void complete_now(struct fs_completion completion)
{
    if (completion.remote)
        inner.backend.flush(completion.peer);
    else
        inner.backend.wait(completion.peer, completion.ticket);
}

static void complete(struct fs_completion completion)
{
    if (!fs_pending_any()) {
        complete_now(completion);
        return;
    }
    struct fs_span span;
    begin_completion(&span);
    fs_span_awaits(completion);
    complete_now(completion);
    fs_span_end(&span);
}

static void wait(int peer, fs_ticket ticket)
{
    complete((struct fs_completion){peer, FS_NO_WINDOW, ticket, .remote = false});
}

static void flush(int peer)
{
    complete((struct fs_completion){peer, FS_NO_WINDOW, FS_LATEST, .remote = true});
}

static struct fs_window *create(MPI_Comm comm, const struct fs_window_spec *spec)
{
    struct fs_span span;
    fs_span_begin(&span, fs_plain_subject(FS_COST_ALLOCATE));
    struct fs_window *window = inner.backend.create(comm, spec);
    if (window) {
        int64_t size = 0;
        for (int rank = 0; rank < window->size; rank++)
            size += fs_member_size(window, rank);
        span.subject.window = window->profile_row = fs_window_row_new(size);
        span.bytes = spec->size;
        fs_live_window_add(window);
    }
    fs_span_end(&span);
    return window;
}

static void destroy(struct fs_window *window)
{
    struct fs_span span;
    fs_span_begin(&span, fs_plain_subject(FS_COST_ALLOCATE));
    span.subject.window = window->profile_row;
    span.count = 0;
    fs_live_window_remove(window);
    inner.backend.destroy(window);
    fs_span_end(&span);
}

static void stop(void)
{
    struct fs_span span;
    fs_span_begin(&span, fs_plain_subject(FS_COST_BARRIER));
    fs_live_windows_clear();
    inner.backend.stop();
    fs_span_end(&span);
    const struct fs_traffic traffic = inner.backend.traffic();
    pthread_mutex_lock(&fs_figures.lock);
    fs_figures.header->messages = traffic.messages;
    fs_figures.header->message_bytes = traffic.bytes;
    fs_figures.header->rdma_transfers = traffic.rdma_transfers;
    fs_figures.header->rdma_bytes = traffic.rdma_bytes;
    pthread_mutex_unlock(&fs_figures.lock);
}

static void lock(struct fs_window *window, int rank, enum fs_lock_mode mode,
                 const struct fs_transfer *first, bool release)
{
    struct fs_span span;
    fs_span_begin(&span, subject_of(FS_COST_LOCK, window, rank));
    inner.sync->lock(window, rank, mode, first, release);
    fs_span_end(&span);
    if (!first)
        return;
    fs_span_begin(&span, subject_of_transfer(window, first));
    end_transfer(&span, window, first,
                 is_remote(window, rank) ? inner.backend.last_ticket() : FS_DONE);
}

/* The flush that follows may wait for it. */
static void unlock(struct fs_window *window, int rank, enum fs_lock_mode mode)
{
    if (!is_remote(window, rank)) {
        inner.sync->unlock(window, rank, mode);
        return;
    }
    struct fs_span span;
    fs_span_begin(&span, subject_of(FS_COST_LOCK, window, rank));
    span.count = 0;
    inner.sync->unlock(window, rank, mode);
    fs_span_end_pending(&span, FS_DONE);
}

static void begin_epoch_work(struct fs_span *span, const struct fs_window *window)
{
    fs_span_begin(span, fs_plain_subject(FS_COST_EPOCH));
    span->subject.window = window->profile_row;
    span->count = 0;
}

static void send_signal(struct fs_window *window, int rank, int counter)
{
    struct fs_span span;
    begin_epoch_work(&span, window);
    inner.sync->signal(window, rank, counter);
    fs_span_end(&span);
}

static void pass_fence(struct fs_window *window, const char *call)
{
    struct fs_span span;
    begin_epoch_work(&span, window);
    inner.sync->pass_fence(window, call);
    fs_span_end(&span);
}

static void begin_wait(struct fs_span *span, struct fs_awaited awaited)
{
    static const enum fs_cost costs[] = {
#define WAIT(name, cost, words) FS_COST_##cost,
#include "mpi_shim/runtime/waits.def"
    };
    struct fs_subject subject = fs_plain_subject(costs[awaited.kind]);
    if (awaited.peer >= 0 && (subject.cost == FS_COST_LOCK || subject.cost == FS_COST_MESSAGE))
        subject.peer = awaited.peer;
    if (awaited.window >= 0)
        subject.window = fs_live_window_row(awaited.window);
    fs_span_begin_call(span, subject);
    span->count = subject.cost != FS_COST_ALLOCATE;
}

static void await_explained(bool (*done)(void *), fs_explainer *explain, void *argument,
                            struct fs_awaited awaited)
{
    struct fs_span span;
    begin_wait(&span, awaited);
    inner.await_explained(done, explain, argument, awaited);
    fs_span_end(&span);
}

static void await(bool (*done)(void *), void *argument, struct fs_awaited awaited)
{
    await_explained(done, NULL, argument, awaited);
}

static void await_request(MPI_Request *request, MPI_Status *status, struct fs_awaited awaited)
{
    struct fs_span span;
    begin_wait(&span, awaited);
    inner.await_request(request, status, awaited);
    fs_span_end(&span);
}

void fs_layer_insert(struct fs_runtime *runtime)
{
    static struct fs_sync_ops sync;
    inner = *runtime;
    for (int path = 0; path < FS_MOST_PATHS; path++)
        if (inner.backend.path_names[path])
            snprintf(fs_figures.header->path_names[path], sizeof *fs_figures.header->path_names,
                     "%s", inner.backend.path_names[path]);
    fs_figures.header->message_path = inner.backend.traffic().path;
    runtime->backend.transfer = transfer;
    runtime->backend.test = test;
    runtime->backend.wait = wait;
    runtime->backend.flush = flush;
    runtime->backend.create = create;
    runtime->backend.destroy = destroy;
    runtime->backend.stop = stop;
    runtime->await = await;
    runtime->await_explained = await_explained;
    runtime->await_request = await_request;
    runtime->observer = &fs_profile_observer;
    if (!inner.sync)
        return;
    sync = *inner.sync;
    sync.lock = lock;
    sync.unlock = unlock;
    sync.signal = send_signal;
    sync.pass_fence = pass_fence;
    runtime->sync = &sync;
}
