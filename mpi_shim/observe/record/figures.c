/* Sets up the images of format.h, keeps their clock going, and adds to their rows. */
#include "mpi_shim/observe/record/figures.h"

#include "mpi_shim/observe/record/store.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A rank that is killed has no time to note the hour, so a thread does that this often. */
static const int64_t HEARTBEAT = 100 * FS_MILLISECOND;

struct fs_figures fs_figures = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct fs_store profile, timeline;
static int64_t *peer_times;
static pthread_t heart;
static sem_t stopping;
static atomic_bool beating;

static int64_t time_of_day(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * FS_SECOND + now.tv_nsec;
}

static void *beat(void *unused)
{
    for (struct timespec next;;) {
        const int64_t then = time_of_day() + HEARTBEAT;
        next = (struct timespec){then / FS_SECOND, then % FS_SECOND};
        if (sem_timedwait(&stopping, &next) == 0)
            return unused;
        fs_figures.header->elapsed = fs_figures_now();
    }
}

/* The program's signals are for its own threads. */
static int start_heartbeat(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sem_init(&stopping, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&heart, NULL, beat, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    beating = !error;
    return error;
}

/* Collective. The lowest rank that has an error speaks for all. */
static void warn_once(int error, const char *what, const char *consequence)
{
    int first = error ? fs_job.rank : fs_job.size, failures = error != 0;
    PMPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, fs_job.comm);
    PMPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, fs_job.comm);
    if (first == fs_job.rank)
        fs_say("warning: %d of %d ranks cannot %s in FARSIDE_PROFILE's folder %s (%s); the job "
               "goes on, and %s",
               failures, fs_job.size, what, fs_profile_folder, strerror(error), consequence);
}

static void start_timeline(struct fs_file_label label)
{
    const int64_t bytes = fs_settings.timeline_size;
    const int error = fs_store_open_file(&timeline, FS_TIMELINE_SUFFIX, bytes, bytes);
    warn_once(error, "keep a timeline", "they have none");
    if (error)
        return;
    memcpy(label.magic, FS_TIMELINE_MAGIC, sizeof label.magic);
    *(struct fs_timeline_header *)timeline.memory = (struct fs_timeline_header){
        label, (int64_t)((bytes - sizeof(struct fs_timeline_header)) / sizeof(struct fs_event)), 0};
    fs_figures.has_timeline = true;
}

void fs_figures_start(void)
{
    struct fs_profile_header header = {
        .label = {FS_PROFILE_MAGIC, FS_PROFILE_VERSION, FS_BYTE_ORDER, time_of_day(), fs_job.rank,
                  fs_job.size},
        .hosts = fs_job.hosts,
        .peers_per_row = fs_peers_per_row(fs_job.size),
        .window_rows = 1,
        .sees_mpi_calls = dlsym(RTLD_DEFAULT, "farside_shared_runtime") != NULL,
        .open_since = -1};
    PMPI_Bcast(&header.label.job, 1, MPI_INT64_T, 0, fs_job.comm);
    snprintf(header.program, sizeof header.program, "%s", program_invocation_short_name);

    const int64_t limit = fs_profile_bytes(&header, FS_MOST_WINDOW_ROWS);
    if (fs_settings.profile)
        warn_once(
            fs_store_open_file(&profile, FS_PROFILE_SUFFIX, fs_profile_bytes(&header, 1), limit),
            "keep their figures", "only the summary at its end has those");
    fs_figures.has_file = profile.memory;
    if (!fs_figures.has_file)
        fs_store_open_memory(&profile, limit);
    if (fs_settings.timeline)
        start_timeline(header.label);

    peer_times = fs_calloc(fs_job.size, sizeof *peer_times);
    header.start = time_of_day();
    fs_figures.origin = fs_now();
    fs_figures.header = memcpy(profile.memory, &header, sizeof header);
    if (fs_settings.profile)
        warn_once(fs_figures.has_file ? start_heartbeat() : 0,
                  "start the thread that keeps the time", "if it is killed their times are lost");
}

void fs_figures_end(enum fs_rank_state state)
{
    if (atomic_exchange(&beating, false)) {
        sem_post(&stopping);
        pthread_join(heart, NULL);
    }
    fs_figures.header->elapsed = fs_figures_now();
    fs_figures.header->state = state;
}

void fs_figures_free(void)
{
    fs_figures.header = NULL;
    fs_figures.has_timeline = false;
    fs_store_close(&profile);
    fs_store_close(&timeline);
    free(peer_times);
}

void fs_figures_add(struct fs_subject subject, struct fs_tally tally, bool is_completion)
{
    struct fs_profile_header *header = fs_figures.header;
    struct fs_operation_row *operation = &header->operations[subject.cost][subject.path];
    fs_tally_add(&operation->tally, tally);
    if (is_completion)
        operation->completion += tally.time;
    else if (subject.cost < FS_TRANSFER_COSTS)
        operation->sizes[fs_size_class(tally.bytes)] += tally.count;
    if (subject.window != FS_NO_WINDOW)
        fs_tally_add(&fs_window_rows(header)[subject.window].costs[subject.cost], tally);
    if (subject.peer == FS_NO_PEER)
        return;
    struct fs_peer_row *row =
        &fs_peer_rows(header)[subject.peer >> __builtin_ctz(header->peers_per_row)];
    fs_tally_add(&row->tally, tally);
    peer_times[subject.peer] += tally.time;
    if (peer_times[subject.peer] > row->costliest_time) {
        row->costliest = subject.peer;
        row->costliest_time = peer_times[subject.peer];
    }
}

void fs_figures_add_event(struct fs_event event)
{
    static _Thread_local int thread;
    static int threads;
    if (!thread)
        thread = ++threads;
    event.thread = (int16_t)((thread - 1) % INT16_MAX);
    struct fs_timeline_header *header = timeline.memory;
    ((struct fs_event *)(header + 1))[header->events % header->capacity] = event;
    /* If the rank is killed here, the count must not include a half-written event. */
    atomic_signal_fence(memory_order_release);
    header->events++;
}

int fs_figures_add_window_row(void)
{
    struct fs_profile_header *header = fs_figures.header;
    return fs_store_grow(&profile, fs_profile_bytes(header, header->window_rows + 1))
               ? header->window_rows++
               : FS_OTHER_WINDOWS;
}
