/* Starts the profile, and prints its summary when the job ends or aborts. */
#include "mpi_shim/observe/profile.h"

#include "mpi_shim/observe/format/reader.h"
#include "mpi_shim/observe/layer.h"
#include "mpi_shim/observe/record/span.h"
#include "mpi_shim/observe/record/windows.h"
#include "mpi_shim/observe/summary/print.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/next.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/tags.h"

#include <stdlib.h>
#include <unistd.h>

/* Ranks often abort together. The higher ones hold back this long for each bit of their rank, so
 * that the job has ended before they print the same again. */
static const int64_t ABORT_STAGGER = 300 * FS_MILLISECOND;
/* A launcher that hears of the abort first drops the output that it has not yet passed on. */
static const int64_t OUTPUT_GRACE = 50 * FS_MILLISECOND;

static pid_t rank_process;

void fs_profile_wrap(struct fs_runtime *runtime, const char *wire)
{
    rank_process = getpid();
    fs_pending_start(fs_job.size);
    fs_figures_start();
    snprintf(fs_figures.header->wire, sizeof fs_figures.header->wire, "%s", wire);
    fs_layer_insert(runtime);
}

/* In one write, so that other ranks' lines do not fall inside it. */
static void print(struct fs_summary *summary, const char *last_line)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        fs_summary_finish(summary);
        fs_print_summary(out, summary);
        fputs(last_line, out);
        fclose(out);
        fputs(text, stderr);
    }
    free(text);
    fs_summary_free(summary);
}

/* Rank 0 takes one rank's figures at a time, so its memory does not grow with the job. */
void fs_profile_report(void)
{
    /* The wait for the last rank to finish is the last thing that counts. */
    struct fs_span span;
    fs_span_begin(&span, fs_plain_subject(FS_COST_BARRIER));
    span.count = 0;
    PMPI_Barrier(fs_job.comm);
    fs_span_end(&span);
    fs_figures_end(FS_RANK_FINISHED);

    const struct fs_profile_header *own = fs_figures.header;
    fs_figures.header = NULL;
    if (fs_settings.stats && fs_job.rank == 0) {
        const int64_t most = fs_profile_bytes(own, FS_MOST_WINDOW_ROWS);
        struct fs_profile_header *theirs = fs_calloc(1, most);
        struct fs_summary summary = {0};
        fs_summary_add(&summary, own);
        for (int rank = 1; rank < fs_job.size; rank++) {
            PMPI_Recv(theirs, (int)most, MPI_BYTE, rank, FS_TAG_FIGURES, fs_job.comm,
                      MPI_STATUS_IGNORE);
            fs_summary_add(&summary, theirs);
        }
        free(theirs);
        print(&summary, "");
    } else if (fs_settings.stats) {
        PMPI_Ssend(own, (int)fs_profile_bytes(own, own->window_rows), MPI_BYTE, 0, FS_TAG_FIGURES,
                   fs_job.comm);
    }
    fs_window_rows_free();
    fs_pending_stop();
    fs_figures_free();
}

static void add_other_rank(void *summary, const struct fs_profile_header *figures, const char *path)
{
    (void)path;
    const struct fs_file_label *own = &fs_figures.header->label;
    if (figures->label.job == own->job && figures->label.rank != own->rank)
        fs_summary_add(summary, figures);
}

/* The other ranks cannot be asked now, so only their files can tell. */
static void report_abort(void)
{
    static atomic_bool reported;
    if (!fs_is_profiling() || getpid() != rank_process || atomic_exchange(&reported, true))
        return;
    fs_figures_end(FS_RANK_ABORTED);
    if (!fs_settings.stats)
        return;
    for (int rank = fs_job.rank; rank > 0; rank /= 2)
        fs_sleep(ABORT_STAGGER);
    struct fs_summary summary = {0};
    fs_summary_add(&summary, fs_figures.header);
    if (fs_settings.profile)
        fs_read_profiles(fs_profile_folder, &(struct fs_reader){add_other_rank, &summary, stderr});
    print(&summary, fs_settings.profile || fs_job.size == 1
                        ? ""
                        : "\nWith FARSIDE_PROFILE=DIR, an abort shows every rank's figures.\n");
    fs_sleep(OUTPUT_GRACE);
}

FS_PUBLIC int PMPI_Abort(MPI_Comm comm, int status)
{
    report_abort();
    return FS_NEXT(PMPI_Abort)(comm, status);
}

FS_REPLACEABLE int MPI_Abort(MPI_Comm comm, int status)
{
    report_abort();
    return FS_THROUGH_TOOLS(Abort)(comm, status);
}
