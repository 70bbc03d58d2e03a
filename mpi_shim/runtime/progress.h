/* Who polls, and when: a caller while it waits in our code, and otherwise the progress thread. */
#ifndef FARSIDE_RUNTIME_PROGRESS_H
#define FARSIDE_RUNTIME_PROGRESS_H

#include <mpi.h>
#include <stdbool.h>

/* What one poll achieved. */
enum fs_activity {
    FS_IDLE,
    FS_ADVANCED, /* something of this process's own completed */
    FS_BUSY,     /* it served a peer or streamed data, and more is likely to follow */
};

/* Names a wait, for FARSIDE_TIMEOUT. A negative peer or window is left out. */
struct fs_awaited {
    const char *what;
    int peer, window;
};

/* Sets the poll function, which must not block and which any thread may call. Unless `mode` is
 * FS_PROGRESS_NONE, starts the thread. Later calls do nothing until fs_progress_stop. */
void fs_progress_start(enum fs_activity (*poll)(void), int mode);
void fs_progress_stop(void);
/* Leaves the polling to callers, for good. */
void fs_progress_forbid_thread(void);
bool fs_progress_has_thread(void);

/* More work for callers that wait, which others offer only while they know of one. */
struct fs_listener {
    void (*listen)(int change); /* by 1 as a wait starts, and by -1 as it ends */
    bool (*serve)(void);        /* returns whether there was any */
};
void fs_progress_add_listener(const struct fs_listener *added);

/* Work for callers whose wait has grown long. It returns whether there was any. */
void fs_progress_set_idle_work(bool (*run)(void));

/* Whether other ranks gain from this one's polling. */
bool fs_progress_is_needed(void);
void fs_progress_poll(void);
/* For calls that need no progress themselves: serves other nodes, if that is due. */
void fs_progress_poll_if_due(void);

/* Polls until `done(argument)`. */
void fs_await(bool (*done)(void *), void *argument, struct fs_awaited awaited);
/* Polls until an MPI request completes. `status` may be MPI_STATUS_IGNORE. */
void fs_await_request(MPI_Request *request, MPI_Status *status, struct fs_awaited awaited);

#endif
