/* The thread works on a snapshot, so it never holds the figures' lock while it writes. */
#include "mpi_shim/observe/record/writer.h"

#include "mpi_shim/observe/record/live_windows.h"
#include "mpi_shim/observe/record/store.h"
#include "mpi_shim/observe/record/windows.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/ranks.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/thread.h"
#include "strided/layout.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int64_t PERIOD = 100 * FS_MILLISECOND;
/* The longest that a thread of the program's waits for the writer. */
static const int64_t PATIENCE = 10 * FS_SECOND;
/* The most events that wait in memory, however large the timeline's file is. */
enum { MOST_UNWRITTEN_EVENTS = 1 << 20 };
/* The figures are written whole this often, in case something else has changed the file. */
enum { WRITES_PER_WHOLE = 100 };

/* If the thread does not end in time, `writer` becomes null and the thread keeps the struct. */
static struct writer {
    pthread_t thread;
    int world_rank;
    sem_t wake;
    atomic_bool has_started, must_end, has_ended;
    atomic_bool is_aborting;
    void (*report)(const struct fs_profile_header *figures);
    int64_t report_delay;

    struct fs_profile_header *snapshot, *previous;
    int64_t writes;
    struct fs_event_ring events;
    struct fs_timeline_header timeline_header;
    struct file {
        int descriptor;
        atomic_int creation_error, write_error;
    } profile, timeline;
} * writer;

static struct timespec after_one_period(void)
{
    const int64_t then = fs_time_of_day() + PERIOD;
    return (struct timespec){then / FS_SECOND, then % FS_SECOND};
}

/* A signal handler that aborts may have interrupted the lock's holder, which then never goes on. */
static bool lock_figures(const struct writer *self)
{
    for (;;) {
        const struct timespec deadline = after_one_period();
        if (pthread_mutex_timedlock(&fs_figures.lock, &deadline) == 0)
            return true;
        if (self->is_aborting)
            return false;
    }
}

/* Copies the figures, and takes the new events in exchange for an empty ring. */
static void take_snapshot(struct writer *self)
{
    const bool is_locked = lock_figures(self);
    if (writer == self) {
        if (is_locked)
            fs_live_windows_collect();
        const struct fs_profile_header *figures = fs_figures.header;
        struct fs_profile_header *spare = self->previous;
        self->previous = self->snapshot;
        self->snapshot = spare;
        memcpy(self->snapshot, figures, fs_profile_bytes(figures, figures->window_rows));
        const struct fs_event_ring empty = {self->events.slots, self->events.capacity, 0};
        self->events = fs_figures.events;
        fs_figures.events = empty;
        if (self->snapshot->state == FS_RANK_RUNNING)
            self->snapshot->elapsed = fs_figures_now();
    } else {
        self->events.count = 0;
    }
    if (is_locked)
        pthread_mutex_unlock(&fs_figures.lock);
    if (self->is_aborting)
        self->snapshot->state = FS_RANK_ABORTED;
}

static void create_files(struct writer *self)
{
    if (fs_settings.profile)
        self->profile.creation_error =
            fs_store_create(self->world_rank, FS_PROFILE_SUFFIX,
                            fs_profile_bytes(self->snapshot, 1), &self->profile.descriptor);
    if (fs_settings.timeline)
        self->timeline.creation_error =
            fs_store_create(self->world_rank, FS_TIMELINE_SUFFIX, fs_settings.timeline_size,
                            &self->timeline.descriptor);
}

/* A later write makes up for a failure with the figures, but not for one with events. */
static void write_files(struct writer *self)
{
    take_snapshot(self);
    const bool is_whole =
        self->writes++ % WRITES_PER_WHOLE == 0 || self->must_end || self->profile.write_error;
    if (self->profile.descriptor >= 0)
        self->profile.write_error = fs_store_figures(self->profile.descriptor, self->snapshot,
                                                     is_whole ? NULL : self->previous);
    if (self->timeline.descriptor < 0)
        return;
    const int error =
        fs_store_events(self->timeline.descriptor, &self->timeline_header, self->events);
    if (error)
        self->timeline.write_error = error;
}

/* A network file system may report only now that a write has failed. */
static void close_file(struct file *file)
{
    if (file->descriptor >= 0 && close(file->descriptor) != 0)
        file->write_error = errno;
}

static void *run(void *argument)
{
    struct writer *self = argument;
    fs_keep_thread_out_of_mpi();
    create_files(self);
    while (!self->must_end) {
        write_files(self);
        self->has_started = true;
        const struct timespec next = after_one_period();
        if (self->profile.descriptor >= 0)
            sem_timedwait(&self->wake, &next);
        else
            sem_wait(&self->wake);
    }
    write_files(self);
    close_file(&self->profile);
    close_file(&self->timeline);
    if (self->report) {
        /* After one period, the other ranks' files hold all that they did before the abort. */
        fs_sleep(PERIOD + self->report_delay);
        self->report(self->snapshot);
    }
    self->has_ended = true;
    return NULL;
}

/* It polls, because no other way of waiting with a deadline is safe in a signal handler. */
static bool wait_for(const atomic_bool *flag, int64_t patience)
{
    for (const int64_t start = fs_now(); !*flag && fs_now() - start < patience;)
        fs_sleep(FS_MILLISECOND);
    return *flag;
}

static const char *cause_of(int error) { return error ? strerror(error) : NULL; }

/* Collective. Of the ranks whose `cause` is not null, the lowest prints the warning. */
static void warn_once(const char *cause, const char *what, const char *consequence)
{
    const int first = fs_first_rank_where(fs_job.comm, cause);
    int failures = cause != NULL;
    PMPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, fs_job.comm);
    if (first == fs_job.rank)
        fs_say("warning: %d of %d ranks cannot %s in FARSIDE_PROFILE's folder %s (%s); the job "
               "goes on, and %s",
               failures, fs_job.size, what, fs_profile_folder, cause, consequence);
}

static void prepare_timeline(struct writer *self)
{
    struct fs_timeline_header *header = &self->timeline_header;
    header->label = fs_figures.header->label;
    memcpy(header->label.magic, FS_TIMELINE_MAGIC, sizeof header->label.magic);
    header->capacity =
        (int64_t)((fs_settings.timeline_size - sizeof *header) / sizeof(struct fs_event));
    self->events.capacity = fs_min(header->capacity, MOST_UNWRITTEN_EVENTS);
    self->events.slots = fs_calloc(self->events.capacity, sizeof(struct fs_event));
    fs_figures.events = self->events;
    fs_figures.events.slots = fs_calloc(self->events.capacity, sizeof(struct fs_event));
}

static struct writer *new_writer(void)
{
    struct writer *self = fs_calloc(1, sizeof *self);
    PMPI_Comm_rank(MPI_COMM_WORLD, &self->world_rank);
    sem_init(&self->wake, 0, 0);
    self->profile.descriptor = self->timeline.descriptor = -1;
    self->snapshot = fs_calloc(1, fs_profile_bytes(fs_figures.header, FS_MOST_WINDOW_ROWS));
    self->previous = fs_calloc(1, fs_profile_bytes(fs_figures.header, FS_MOST_WINDOW_ROWS));
    *self->snapshot = *fs_figures.header;
    if (fs_settings.timeline)
        prepare_timeline(self);
    return self;
}

static void free_writer(struct writer *self)
{
    free(self->events.slots);
    free(self->snapshot);
    free(self->previous);
    free(self);
}

/* The thread has SIGXFSZ blocked like the program's other signals, so a write beyond `ulimit -f`
 * merely fails. */
void fs_writer_start(void)
{
    writer = new_writer();
    const char *no_profile = fs_thread_start(&writer->thread, run, writer);
    const char *no_timeline = no_profile;
    if (no_profile) {
        free_writer(writer);
        writer = NULL;
    } else {
        const bool has_started = wait_for(&writer->has_started, PATIENCE);
        no_profile = cause_of(has_started ? writer->profile.creation_error : ETIMEDOUT);
        no_timeline = cause_of(writer->timeline.creation_error);
    }
    if (fs_settings.profile)
        warn_once(no_profile, "keep their figures", "only the summary at its end has those");
    if (fs_settings.timeline)
        warn_once(no_timeline, "keep a timeline", "they have none");
    fs_figures.has_timeline = fs_settings.timeline && !no_timeline;
}

static bool end_thread(int64_t patience)
{
    writer->must_end = true;
    sem_post(&writer->wake);
    return wait_for(&writer->has_ended, patience);
}

/* Returns 0, or why the files are incomplete. */
static int finish(struct writer *self)
{
    const bool has_ended = end_thread(PATIENCE);
    pthread_mutex_lock(&fs_figures.lock);
    writer = NULL;
    pthread_mutex_unlock(&fs_figures.lock);
    if (!has_ended) {
        pthread_detach(self->thread);
        return ETIMEDOUT;
    }
    pthread_join(self->thread, NULL);
    const int error =
        self->profile.write_error ? self->profile.write_error : self->timeline.write_error;
    free_writer(self);
    return error;
}

void fs_writer_stop(void)
{
    const int error = writer ? finish(writer) : 0;
    if (fs_settings.profile)
        warn_once(cause_of(error), "write all their figures", "their files are incomplete");
}

bool fs_writer_abort(void (*report)(const struct fs_profile_header *figures), int64_t delay)
{
    if (!writer)
        return false;
    writer->report = report;
    writer->report_delay = delay;
    writer->is_aborting = true;
    return end_thread(delay + PATIENCE);
}
