/* The ranks' timelines as one file in the Trace Event Format, which Perfetto opens. */
#ifndef FARSIDE_TOOLS_REPORT_TRACE_H
#define FARSIDE_TOOLS_REPORT_TRACE_H

#include "mpi_shim/observe/summary/summary.h"

#include <stdio.h>

/* Viewers hold a trace in memory, so ranks are left out once it has this many events. */
enum { MOST_TRACE_EVENTS = 1000000 };

struct trace_request {
    const char *folder;
    int first_rank, last_rank;
};

struct trace_totals {
    int ranks, ranks_left_out;
    int64_t events, dropped; /* the second were too old for a rank's file, or for the bound */
};

struct trace_totals write_trace(FILE *out, const struct trace_request *request,
                                const struct fs_summary *summary);

#endif
