/* This rank's figures and timeline, and adding to them. */
#ifndef FARSIDE_OBSERVE_FIGURES_H
#define FARSIDE_OBSERVE_FIGURES_H

#include "mpi_shim/observe/format/format.h"
#include "mpi_shim/runtime/clock.h"

#include <pthread.h>
#include <stdbool.h>

struct fs_figures {
    struct fs_profile_header *header; /* null unless a profile is being taken */
    int64_t origin;                   /* fs_now() at the start */
    bool has_file, has_timeline;
    pthread_mutex_t lock; /* guards all that the header starts, and the rest of record/ */
};

extern struct fs_figures fs_figures __attribute__((visibility("hidden")));

/* Collective. Warns if the files cannot be had, and then keeps the figures in memory. */
void fs_figures_start(void);
/* Sets the elapsed time for good. */
void fs_figures_end(enum fs_rank_state state);
void fs_figures_free(void);

static inline int64_t fs_figures_now(void) { return fs_now() - fs_figures.origin; }

/* The caller of these holds the lock. */
void fs_figures_add(struct fs_subject subject, struct fs_tally tally, bool is_completion);
void fs_figures_add_event(struct fs_event event);
/* A new, empty row for windows, or FS_OTHER_WINDOWS if there is no room for one. */
int fs_figures_add_window_row(void);

#endif
