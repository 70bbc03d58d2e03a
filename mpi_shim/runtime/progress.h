/* Who polls, and when: a caller while it waits in our code, and otherwise the progress thread. */
#ifndef FARSIDE_RUNTIME_PROGRESS_H
#define FARSIDE_RUNTIME_PROGRESS_H

#include "mpi_shim/runtime/poller.h"

#include <mpi.h>
#include <signal.h>

/* Names a wait, for FARSIDE_TIMEOUT. A negative peer or window is left out. */
struct fs_awaited {
    const char *what;
    int peer, window;
};

/* Unless `mode` is FS_PROGRESS_NONE, starts the thread. Later calls do nothing until
 * fs_progress_stop. */
void fs_progress_start(const struct fs_poller *poller, int mode);
void fs_progress_stop(void);
/* Leaves the polling to callers, for good, if the thread would call MPI. */
void fs_progress_forbid_thread(void);
bool fs_progress_has_thread(void);
/* For a caller that leaves work for the poller which no arrival will announce. */
void fs_progress_remind(void);
/* For a caller that is about to send a request. The reply can come before the send has returned,
 * and should not wake the thread, so the caller takes over the polling. That lasts until its next
 * fs_await or fs_progress_hand_back. */
void fs_progress_take_over(void);
void fs_progress_hand_back(void);
/* From now on callers may wait on several threads at once, though MPI does not allow that. Their
 * waits then stay out of MPI. */
void fs_progress_avoid_mpi(void);

/* For the time in which a thread is created. The program's signals are for its own threads, so this
 * blocks all but the faults, of which its handlers must hear. */
void fs_block_signals(sigset_t *before);

/* More work for callers that wait, which others offer only while they know of one. */
struct fs_listener {
    void (*listen)(int change); /* by 1 as a wait starts, and by -1 as it ends */
    bool (*serve)(void);        /* returns whether there was any */
    bool (*is_wanted)(void);    /* whether some is likely soon; asked once for each receive */
};
void fs_progress_add_listener(const struct fs_listener *added);

/* Work for callers whose wait has grown long. It returns whether there was any. */
void fs_progress_set_idle_work(bool (*run)(void));

/* Whether other ranks gain if this one polls while it waits in a receive. */
bool fs_progress_is_needed(void);
void fs_progress_poll(void);
/* For calls that need no progress themselves: serves other nodes, if that is due. */
void fs_progress_poll_if_due(void);

/* Polls until `done(argument)`. */
void fs_await(bool (*done)(void *), void *argument, struct fs_awaited awaited);
/* Polls until an MPI request completes. `status` may be MPI_STATUS_IGNORE. */
void fs_await_request(MPI_Request *request, MPI_Status *status, struct fs_awaited awaited);

#endif
