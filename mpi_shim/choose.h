/* Choosing the back end and the progress mode. These only decide; open.c gathers the facts. */
#ifndef FARSIDE_CHOOSE_H
#define FARSIDE_CHOOSE_H

#include <stdbool.h>

struct fs_facts {
    int backend, progress; /* the settings */
    int hosts;
    bool multiple;   /* MPI_THREAD_MULTIPLE on every rank */
    bool rdma;       /* an adapter on every host */
    bool spare_core; /* for this rank */
    bool (*trial)(
        void); /* whether native windows work; collective, and called only if it matters */
};

struct fs_choice {
    int value;
    const char *reason;
};

/* FS_BACKEND_ENGINE or FS_BACKEND_NATIVE. */
struct fs_choice fs_choose_backend(const struct fs_facts *facts);
/* Any mode but FS_PROGRESS_AUTO. */
struct fs_choice fs_choose_progress(const struct fs_facts *facts, int backend);

#endif
