/* What every part of the library shares, and the checks that most calls begin with. Throughout,
 * `call` is the name of the public function, for the line that reports bad input. */
#ifndef FARSIDE_ARMCI_STATE_H
#define FARSIDE_ARMCI_STATE_H

#include "mpi_shim/runtime/report.h"
#include "mpi_shim/window.h"

#pragma GCC visibility push(default)
#include "armci/include/armcix.h"
#pragma GCC visibility pop

/* Follows the definition of PARMCI_X, and gives it the name ARMCI_X that a tool may replace. */
#define FS_PROFILED(name) extern __typeof__(P##name) name __attribute__((weak, alias("P" #name)))

struct fs_armci {
    int rank, size; /* in the world group; the size is 0 outside Init and Finalize */
    bool threaded;
    bool observed;       /* the runtime has an observer */
    int *peer_of;        /* by world rank */
    int *proc_of, peers; /* the inverse, with -1 for a peer outside the world; and its length */
    const struct fs_runtime *runtime;
    struct fs_group *world;
    MPI_Comm messages; /* for armci_msg_snd, whose tags are the program's */
    MPI_Comm internal; /* for the tags below */
};

enum { FS_TAG_NOTIFY, FS_TAG_MEET, FS_TAG_CREATE };

extern struct fs_armci fs_armci __attribute__((visibility("hidden")));

_Noreturn void fs_refuse_rank(const char *call, int proc) __attribute__((cold));

static inline void fs_check_rank(const char *call, int proc)
{
    if ((unsigned)proc >= (unsigned)fs_armci.size)
        fs_refuse_rank(call, proc);
}

static inline void fs_check_running(const char *call) { fs_check_rank(call, 0); }

static inline void fs_check_count(const char *call, const char *what, int64_t count)
{
    if (count < 0)
        fs_die("%s: %s is %lld; it cannot be negative", call, what, (long long)count);
}

static inline void fs_check_pointer(const char *call, const char *what, const void *pointer)
{
    if (!pointer)
        fs_die("%s: %s is NULL", call, what);
}

/* For the cache, before and after anything by which ranks order their work. */
static inline void fs_synchronize(void) { fs_armci.runtime->backend.synchronize(); }
/* Before and after a barrier, or a fence that one is likely to follow. */
static inline void fs_tend_memory(void) { fs_armci.runtime->backend.tend_memory(); }

/* Completes a request of MPI's, serving other ranks meanwhile. */
static inline void fs_finish(const char *call, enum fs_wait_kind kind, MPI_Request *request)
{
    fs_armci.runtime->await_request(request, MPI_STATUS_IGNORE, fs_waiting_in(call, kind, -1));
}

#endif
