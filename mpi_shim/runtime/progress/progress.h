/* Who polls, and when: a caller while it waits in our code, and otherwise the progress thread. */
#ifndef FARSIDE_RUNTIME_PROGRESS_H
#define FARSIDE_RUNTIME_PROGRESS_H

#include "mpi_shim/runtime/explanation.h"
#include "mpi_shim/runtime/progress/poller.h"

#include <mpi.h>
#include <stdatomic.h>
#include <sys/types.h>

/* Unless `mode` is FS_PROGRESS_NONE, starts the thread or ends the job. Later calls do nothing
 * until fs_progress_stop. */
void fs_progress_start(const struct fs_poller *poller, int mode);
void fs_progress_stop(void);
/* Leaves the polling to callers, for good, if the thread would call MPI. */
void fs_progress_forbid_thread(void);
bool fs_progress_has_thread(void);
/* The kernel's number for the thread, or 0. */
pid_t fs_progress_thread_id(void);
/* For a caller that leaves work for the poller which no arrival will announce. */
void fs_progress_remind(void);
/* For a caller that has just sent a request. The reply should not wake the thread, so the caller
 * takes over the polling. That lasts until its next fs_await or fs_progress_hand_back. */
void fs_progress_take_over(void);
void fs_progress_hand_back_now(void);

/* The callers that have taken over. Reading this costs less than a thread's own state does. */
extern atomic_int fs_polling_callers __attribute__((visibility("hidden")));

static inline void fs_progress_hand_back(void)
{
    if (fs_polling_callers > 0)
        fs_progress_hand_back_now();
}

/* For a caller that is about to wait inside the MPI library. The thread answers from now on. */
void fs_progress_step_aside(void);
/* Between these two, a caller that has taken over does not hand back. They are for a call that
 * sends and waits several times in a row. */
void fs_progress_begin_exchange(void);
void fs_progress_end_exchange(void);
/* From now on callers may wait on several threads at once, though MPI does not allow that. Their
 * waits then stay out of MPI. */
void fs_progress_avoid_mpi(void);
bool fs_progress_may_call_mpi(void);

/* More work for callers that wait, which others offer only while they know of one. */
struct fs_listener {
    void (*listen)(int change); /* by 1 as a wait starts, and by -1 as it ends */
    bool (*serve)(void);        /* returns whether there was any */
    bool (*is_wanted)(void);    /* whether some is likely soon; asked once for each receive */
};
void fs_progress_add_listener(const struct fs_listener *added);

/* Work for callers whose wait has grown long. It returns whether there was any. */
void fs_progress_set_idle_work(bool (*run)(void));
/* The same, but only for barriers and the ends of epochs. It may take a millisecond at a time. */
void fs_progress_set_barrier_work(bool (*run)(void));

/* Whether other ranks gain if this one polls while it waits in a receive. */
bool fs_progress_is_needed(void);
void fs_progress_poll(void);
/* For calls that need no progress themselves: serves other nodes, if that is due. */
void fs_progress_poll_if_due(void);

/* A wait in progress, as the watcher sees it. */
struct fs_wait {
    struct fs_awaited awaited;
    fs_explainer *explain; /* or null */
    void *argument;
    int64_t start;
    /* The rest is the watcher's, and starts as zeros. */
    int64_t serial;
    int64_t report_after, check_after; /* the lengths of wait at which those are next due */
    bool overdue;     /* it has outlasted the timeout since it was last explained */
    bool wants_check; /* for a deadlock */
    bool in_deadlock; /* that has been reported */
};

/* Looks into waits that grow long, on the thread that waits. */
struct fs_watcher {
    int64_t first_look; /* how far into a wait; 0 for never */
    /* Returns the time of its next look. */
    int64_t (*look)(struct fs_wait *wait, int64_t now);
    void (*end)(struct fs_wait *wait); /* of a wait that it has looked into */
};
/* While no thread waits. */
void fs_progress_set_watcher(struct fs_watcher watcher);

/* Polls until `done(argument)`. */
void fs_await(bool (*done)(void *), void *argument, struct fs_awaited awaited);
/* The same, for a wait that can say whom it needs. */
void fs_await_explained(bool (*done)(void *), fs_explainer *explain, void *argument,
                        struct fs_awaited awaited);
void fs_await_collective(struct fs_collective *collective, struct fs_awaited awaited);
/* Polls until an MPI request completes. `status` may be MPI_STATUS_IGNORE. */
void fs_await_request(MPI_Request *request, MPI_Status *status, struct fs_awaited awaited);

#endif
