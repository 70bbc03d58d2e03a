/* Completion and ordering. Everything is completed by flushing, and never by a request
 * (FS_QUIRK_EARLY_RGET). */
#include "mpi_shim/native/native.h"

#include "mpi_shim/native/issue.h"
#include "mpi_shim/native/window.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/to_mpi.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

/* The unflushed traffic to a peer. It is all on one window: turning to another flushes first, so
 * a fence never visits more than one window for each peer. */
struct traffic {
    LIST_ENTRY(traffic) link;
    struct fs_native_window *window; /* null if there is none */
    int rank;
    bool pending; /* some is not locally complete */
    bool written; /* some is a put or an accumulate that may not have landed */
    bool settled; /* the caller has waited for some of that, so later transfers must follow it */
    bool ordered; /* all is accumulates of one element type, which MPI keeps in order by itself */
    enum fs_element element; /* FS_OPAQUE for those that stand in for puts */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int thread_level; /* this rank's own: below MULTIPLE only one thread is ever in here */
static struct traffic *traffic;
static struct fs_home *homes; /* no peer has an arena */
static LIST_HEAD(, traffic) dirty;

static void enter(void)
{
    if (thread_level == MPI_THREAD_MULTIPLE)
        pthread_mutex_lock(&lock);
}

static void leave(void)
{
    if (thread_level == MPI_THREAD_MULTIPLE)
        pthread_mutex_unlock(&lock);
}

static void complete_locally(struct traffic *to)
{
    if (to->pending && fs_native_flush_local(to->window->handle, to->rank))
        to->written = to->settled = false;
    to->pending = false;
}

static void complete(struct traffic *to, bool remotely)
{
    if (!to->window)
        return;
    if (remotely && to->written)
        PMPI_Win_flush(to->rank, to->window->handle);
    else
        complete_locally(to);
    to->settled = to->written;
    if (remotely || !to->written) {
        LIST_REMOVE(to, link);
        to->window = NULL;
    }
}

static void complete_peers(int peer, bool remotely)
{
    enter();
    if (peer != FS_ALL_PEERS)
        complete(&traffic[peer], remotely);
    for (struct traffic *to = LIST_FIRST(&dirty), *next; to && peer == FS_ALL_PEERS; to = next) {
        next = LIST_NEXT(to, link);
        complete(to, remotely);
    }
    leave();
}

static fs_ticket transfer(struct fs_window *common, const struct fs_transfer *transfer)
{
    struct fs_native_window *window = (struct fs_native_window *)common;
    struct traffic *to = &traffic[fs_member_peer(common, transfer->rank)];
    const bool ordered = !fs_has_result(transfer->action) && fs_native_is_atomic(transfer);
    enter();
    /* MPI promises that order only where they overlap, which is too little for a flag. */
    const bool follows =
        ordered && to->ordered && to->element == transfer->element && transfer->urgency != FS_NOW;
    if (to->window && (to->window != window || (to->settled && !follows)))
        complete(to, true);
    if (!to->window) {
        *to = (struct traffic){.window = window,
                               .rank = transfer->rank,
                               .ordered = ordered,
                               .element = transfer->element};
        LIST_INSERT_HEAD(&dirty, to, link);
    } else {
        to->ordered = follows;
    }
    /* A fetch has taken effect by the time that its result is here. */
    to->written |= fs_has_source(transfer) && transfer->action != FS_FETCH;
    to->pending |= !fs_native_issue(window->handle, transfer);
    const bool now = transfer->urgency == FS_NOW || transfer->action == FS_FETCH;
    if (now)
        complete(to, true);
    else if (fs_has_source(transfer) && transfer->target->size <= FS_LARGEST_ELEMENT)
        complete_locally(to);
    leave();
    /* FS_DONE would make the next transfer follow this one, at the price of a round trip. */
    return now ? FS_DONE : 1;
}

static void wait(int peer, fs_ticket ticket)
{
    if (ticket != FS_DONE)
        complete_peers(peer, false);
}

/* MPI cannot test a flush, so this waits. */
static bool test(int peer, fs_ticket ticket)
{
    wait(peer, ticket);
    return true;
}

static void flush(int peer)
{
    complete_peers(peer, true);
    atomic_thread_fence(memory_order_seq_cst);
}

static int *unflushed(int *count)
{
    enter();
    const struct traffic *to;
    *count = 0;
    LIST_FOREACH(to, &dirty, link)
        ++*count;
    int *peers = fs_calloc(*count, sizeof *peers), *next = peers;
    LIST_FOREACH(to, &dirty, link)
        *next++ = (int)(to - traffic);
    leave();
    return peers;
}

static fs_ticket last_ticket(void) { return 1; }

static char *mapping(const struct fs_window *window, int rank)
{
    (void)window, (void)rank;
    return NULL;
}

/* Any call into MPI lets it serve other ranks. It does not say whether it did, so a waiting rank
 * that has a core of its own counts as active, and never yields it. */
static enum fs_activity poll(void)
{
    fs_advance_mpi();
    return fs_job.crowded ? FS_IDLE : FS_ADVANCED;
}

static struct fs_window *create(MPI_Comm comm, const struct fs_window_spec *spec)
{
    struct fs_window *window = fs_native_create(comm, spec);
    if (window)
        window->homes = homes;
    else if (*fs_native_failure())
        fs_say("the MPI library cannot create a window; FARSIDE_BACKEND=engine needs none of its "
               "own. It says: %s",
               fs_native_failure());
    return window;
}

static int path_of(const struct fs_window *window, int rank)
{
    (void)window, (void)rank;
    return 0;
}

/* The library does not say what it sends. */
static struct fs_traffic traffic_sent(void) { return (struct fs_traffic){0}; }

static void stop(void)
{
    fs_progress_stop();
    fs_type_cache_clear();
    free(traffic);
    free(homes);
}

bool fs_native_works(void)
{
    struct fs_window *common =
        fs_native_create(fs_job.comm, &(struct fs_window_spec){.size = sizeof(int)});
    if (!common)
        return false;
    MPI_Win handle = ((struct fs_native_window *)common)->handle;
    const int next = (fs_job.rank + 1) % fs_job.size, sent = ~next;
    PMPI_Put(&sent, 1, MPI_INT, next, 0, 1, MPI_INT, handle);
    PMPI_Win_flush(next, handle);
    PMPI_Barrier(fs_job.comm);
    PMPI_Win_sync(handle);
    const bool works = fs_all(fs_job.comm, *(int *)common->base == ~fs_job.rank);
    fs_native_destroy(common);
    return works;
}

/* This back end has no cache. */
static void ignore_promise(struct fs_window *window, bool promised)
{
    (void)window, (void)promised;
}

static void do_nothing(void) {}

void fs_native_start(struct fs_runtime *runtime, int progress)
{
    PMPI_Query_thread(&thread_level);
    traffic = fs_calloc(fs_job.size, sizeof *traffic);
    runtime->homes = homes = fs_calloc(fs_job.size, sizeof *homes);
    fs_progress_start(&(struct fs_poller){.poll = poll}, progress);
    runtime->backend = (struct fs_backend){
        .create = create,
        .destroy = fs_native_destroy,
        .transfer = transfer,
        .test = test,
        .wait = wait,
        .flush = flush,
        .unflushed = unflushed,
        .last_ticket = last_ticket,
        .mapping = mapping,
        .promise = ignore_promise,
        .synchronize = do_nothing,
        .tend_memory = do_nothing,
        .stop = stop,
        .path_of = path_of,
        .path_names = {"native"},
        .traffic = traffic_sent,
    };
}
