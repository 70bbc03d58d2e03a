/* What the progress thread and waiting callers poll, and how they share that work. */
#ifndef FARSIDE_RUNTIME_PROGRESS_POLLER_H
#define FARSIDE_RUNTIME_PROGRESS_POLLER_H

#include <stdbool.h>
#include <stdint.h>

/* What one poll achieved. */
enum fs_activity {
    FS_IDLE,
    FS_ADVANCED, /* something of this process's own completed */
    FS_BUSY,     /* it served a peer or streamed data, and more is likely to follow */
};

enum fs_arming {
    FS_ARMED,     /* the descriptor will announce whatever there is to do next */
    FS_TIMED,     /* it will announce arrivals, but other work needs a poll now and then */
    FS_NOT_ARMED, /* poll again first */
};

/* Neither function may block, and any thread may call them. */
struct fs_poller {
    enum fs_activity (*poll)(void);
    /* Null if `poll` calls MPI, which has no way to sleep until a message comes. */
    enum fs_arming (*arm)(void);
    int descriptor;
};

/* How the thread passes its time, and keeps out of the way of callers that poll. */
struct fs_thread_policy {
    /* Returns 0, or an errno. */
    int (*start)(const struct fs_poller *poller);
    void (*stop)(void);
    /* The thread's own: one poll or more, and then a rest that `wake` can cut short. */
    void (*step)(void);
    void (*wake)(void);

    /* A caller starts to poll, rests between two polls, and stops. */
    void (*enter)(void);
    void (*rest)(int64_t duration);
    void (*leave)(int64_t waited);
    /* A caller goes where it cannot poll, perhaps for long. */
    void (*step_aside)(void);
    /* A caller polls once, or only if that is due. */
    void (*visit)(void);
    void (*visit_if_due)(void);
    /* A caller has left work that needs a poll before long. */
    void (*remind)(void);
};

/* Where nothing announces an arrival, the thread polls on a timer, or without a pause. With no
 * thread, the first of these still paces callers. */
extern const struct fs_thread_policy fs_napping, fs_spinning;
/* Where a descriptor announces each arrival, the thread sleeps in the kernel. */
extern const struct fs_thread_policy fs_sleeping;

#endif
