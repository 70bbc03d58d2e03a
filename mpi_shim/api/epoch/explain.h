/* What the shim's epochs tell a hang report. */
#ifndef FARSIDE_API_EPOCH_EXPLAIN_H
#define FARSIDE_API_EPOCH_EXPLAIN_H

#include "mpi_shim/api/win.h"

extern const struct fs_api_explainer fs_shim_explainer;

/* A wait until one of a window's counters has reached `count`. */
struct fs_signals {
    struct fs_win *w;
    int counter, count;
};
fs_explainer fs_signals_explain;

#endif
