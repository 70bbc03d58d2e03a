/* `farside report`: reads the files of FARSIDE_PROFILE, during the job or after it. */
#include "config.h"
#include "mpi_shim/observe/format/reader.h"
#include "mpi_shim/observe/summary/print.h"
#include "mpi_shim/runtime/text.h"
#include "tools/report/page.h"
#include "tools/report/trace.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, LINE_WIDTH = 98 };

static const char usage[] =
    "usage: farside report [OPTION...] DIR\n"
    "\n"
    "Prints where the time went in a job that ran with FARSIDE_PROFILE=DIR, and what to try.\n"
    "\n"
    "  --html FILE         also write the report as one page, with charts\n"
    "  --timeline FILE     also write a trace for Perfetto; the job needs FARSIDE_TIMELINE=1\n"
    "  --ranks FIRST-LAST  put only these ranks in the trace\n";

struct options {
    const char *page, *trace;
    struct trace_request request;
};

struct job {
    struct fs_summary summary;
    struct heat_map map;
};

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(int status, const char *format,
                                                                 ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "farside: %s\n", length < 0 ? format : fs_make_printable(text, length + 1));
    exit(status);
}

static bool parse_rank(const char **text, int *rank)
{
    char *end;
    const long value = strtol(*text, &end, 10);
    const bool valid = end != *text && value >= 0 && value <= INT_MAX;
    *rank = (int)value;
    *text = end + strspn(end, " \t");
    return valid;
}

static void parse_ranks(const char *text, struct trace_request *request)
{
    const char *rest = text;
    bool valid = parse_rank(&rest, &request->first_rank);
    request->last_rank = request->first_rank;
    if (*rest == '-') {
        rest++;
        valid &= parse_rank(&rest, &request->last_rank);
    }
    if (!valid || *rest || request->last_rank < request->first_rank)
        fail(EXIT_USAGE, "--ranks cannot be '%s'; give a rank, or a range such as 0-15", text);
}

static struct options parse(int argc, char **argv)
{
    static const struct option known[] = {{"html", required_argument, NULL, 'p'},
                                          {"timeline", required_argument, NULL, 't'},
                                          {"ranks", required_argument, NULL, 'r'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct options options = {.request.last_rank = INT_MAX};
    bool has_ranks = false;
    for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (option == 'h')
            exit(fputs(usage, stdout) < 0 || fflush(stdout) != 0);
        else if (option == 'p')
            options.page = optarg;
        else if (option == 't')
            options.trace = optarg;
        else if (option == 'r')
            parse_ranks(optarg, &options.request);
        else
            fail(EXIT_USAGE, "report %s %s; see `farside report --help`",
                 option == ':' ? "needs a value after" : "has no option", argv[optind - 1]);
        has_ranks |= option == 'r';
    }
    if (optind != argc - 1)
        fail(EXIT_USAGE, "report needs one folder; see `farside report --help`");
    if (has_ranks && !options.trace)
        fail(EXIT_USAGE, "--ranks chooses the ranks of a trace, so it needs --timeline");
    options.request.folder = argv[optind];
    return options;
}

static void add_rank(void *context, const struct fs_profile_header *figures, const char *path)
{
    (void)path;
    struct job *job = context;
    fs_summary_add(&job->summary, figures);
    heat_map_add(&job->map, figures);
}

static void print_advice(const struct advice *advice)
{
    puts("\nAdvice");
    for (int i = 0; i < advice->count; i++) {
        const char *rest = advice->pieces[i].text;
        for (const char *lead = "- "; *rest; lead = "  ") {
            const char *space = strlen(rest) > LINE_WIDTH ? memrchr(rest, ' ', LINE_WIDTH) : NULL;
            const int length = (int)(space ? (size_t)(space - rest) : strlen(rest));
            printf("%s%.*s\n", lead, length, rest);
            rest += length + (space != NULL);
        }
    }
}

static FILE *create(const char *path)
{
    FILE *out = fopen(path, "w");
    if (!out)
        fail(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
    return out;
}

static void finish(FILE *out, const char *name)
{
    if (fflush(out) != 0 || ferror(out) || (out != stdout && fclose(out) != 0))
        fail(EXIT_FAILURE, "cannot write %s: %s", name, strerror(errno));
}

static void export_trace(const struct options *options, const struct fs_summary *summary)
{
#ifdef HAVE_JANSSON
    FILE *out = create(options->trace);
    const struct trace_totals totals = write_trace(out, &options->request, summary);
    finish(out, options->trace);
    if (totals.ranks == 0)
        fail(EXIT_FAILURE, "%s has no timeline of those ranks; run the job with FARSIDE_TIMELINE=1",
             options->request.folder);
    fprintf(stderr, "farside: the trace has %lld events of %d rank%s\n", (long long)totals.events,
            totals.ranks, fs_plural(totals.ranks));
    if (totals.dropped > 0)
        fprintf(stderr, "farside: %lld earlier events did not fit; see FARSIDE_TIMELINE_SIZE\n",
                (long long)totals.dropped);
    if (totals.ranks_left_out > 0)
        fprintf(stderr, "farside: %d more would take it past %d events; choose with --ranks\n",
                totals.ranks_left_out, MOST_TRACE_EVENTS);
#else
    (void)summary;
    fail(EXIT_FAILURE,
         "cannot write %s: this Farside was built without Jansson; install libjansson-dev, and "
         "configure and build it again",
         options->trace);
#endif
}

int main(int argc, char **argv)
{
    static struct job job;
    static struct advice advice;
    const struct options options = parse(argc, argv);
    const char *folder = options.request.folder;
    const int ranks = fs_read_profiles(folder, &(struct fs_reader){add_rank, &job, stderr});
    if (ranks < 0)
        fail(EXIT_FAILURE, "cannot read the folder %s: %s", folder, strerror(errno));
    if (ranks == 0)
        fail(EXIT_FAILURE, "%s holds no rank's figures; run the job with FARSIDE_PROFILE=%s",
             folder, folder);
    fs_summary_finish(&job.summary);
    advise(&job.summary, &advice);

    fs_print_summary(stdout, &job.summary);
    print_advice(&advice);
    finish(stdout, "to standard output");
    if (options.page) {
        FILE *out = create(options.page);
        write_page(out, &job.summary, &advice, &job.map);
        finish(out, options.page);
    }
    if (options.trace)
        export_trace(&options, &job.summary);
    fs_summary_free(&job.summary);
    return EXIT_SUCCESS;
}
