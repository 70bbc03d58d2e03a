/* The one interface between the two APIs above and the two back ends below.
 *
 * Everything is reached through the struct fs_runtime that fs_runtime_open returns, because that
 * may belong to another library's copy of this code. Any thread may call anything, except that a
 * window's collective calls are made by one thread at a time. */
#ifndef FARSIDE_WINDOW_H
#define FARSIDE_WINDOW_H

#include "mpi_shim/members/members.h"
#include "mpi_shim/runtime/observer.h"
#include "mpi_shim/runtime/progress/progress.h"
#include "strided/kernel.h"

#include <mpi.h>
#include <stdatomic.h>

/* Where a peer lives. There is one for each peer, whatever the number of windows. */
struct fs_home {
    uint64_t arena : 48; /* the address of its arena in its own process, or 0 if it has none */
    int mate : 16;       /* its number on our node, or -1 */
};

enum fs_memory {
    FS_ALLOCATED, /* by the window */
    /* These two are only for windows with epochs. */
    FS_GIVEN,   /* by the caller */
    FS_DYNAMIC, /* attached later; displacements are addresses */
};

struct fs_window_spec {
    enum fs_memory memory;
    void *base;
    int64_t size, alignment; /* the second a power of two, or 0 */
    int64_t unit;
    bool local_failure; /* this member has failed, and takes part so that all do */
    bool epochs;        /* it will be locked or signalled */
    bool must_share;    /* fail rather than allocate what node-mates cannot address */
    /* Given memory that every member has mapped: where each one's part is here. It must outlive the
     * window. */
    char *const *maps;
};

struct fs_window {
    int rank, size;
    int number; /* in order of creation on this rank, for messages */
    enum fs_memory memory;
    const struct fs_home *homes; /* by peer */
    struct fs_members members;   /* read through the functions below */
    char *base;                  /* of this rank's part */
    /* In a window without epochs, the members that have an arena may have agreed to put their parts
     * at one place in it. Then these are that place and the largest part's size; otherwise 0. */
    int64_t symmetric_place, symmetric_size;
    /* Origins send to remote members that have not yet opened their epoch, and those hold that back
     * at a gate until they have. All members have the same value. */
    bool has_gates;
    void *owner;      /* for the API that created it */
    const char *name; /* for messages; the API's own text, or null */
    int profile_row;  /* for mpi_shim/observe */
    /* What the cache has saved this rank: gets that needed no message, and bytes that did not
     * travel. */
    struct {
        _Atomic int64_t hits, bytes_saved;
    } cache;
    /* Set when the target of a dynamic window refuses a transfer, after the first such `fault`. */
    _Atomic bool faulted;
    struct fs_fault {
        _Atomic int rank;
        _Atomic int64_t address;
        _Atomic bool detached;
    } fault;
};

static inline void fs_window_set_fault(struct fs_window *window, int rank, int64_t address,
                                       bool detached)
{
    if (window->faulted)
        return;
    window->fault.rank = rank;
    window->fault.address = address;
    window->fault.detached = detached;
    window->faulted = true;
}

static inline int64_t fs_member_field(const struct fs_window *window, enum fs_field field, int rank)
{
    return fs_column_at(&window->members.column[field], rank);
}

static inline int64_t fs_member_size(const struct fs_window *window, int rank)
{
    return fs_member_field(window, FS_SIZE, rank);
}

/* Its rank in the runtime. */
static inline int fs_member_peer(const struct fs_window *window, int rank)
{
    return rank + (int)fs_member_field(window, FS_PEER_SHIFT, rank);
}

/* In its own address space. Only for a part that is not empty, in a window without epochs. */
static inline int64_t fs_member_base(const struct fs_window *window, int rank)
{
    return (int64_t)window->homes[fs_member_peer(window, rank)].arena +
           fs_member_field(window, FS_PLACE, rank);
}

/* -1 for a peer that is not a member. Unless the peers are consecutive, this looks at them all. */
static inline int fs_member_rank(const struct fs_window *window, int peer)
{
    const struct fs_column *shift = &window->members.column[FS_PEER_SHIFT];
    int rank = shift->detail ? 0 : peer - (int)shift->least;
    while (shift->detail && rank < window->size && fs_member_peer(window, rank) != peer)
        rank++;
    return rank >= 0 && rank < window->size ? rank : -1;
}

/* Other ranks must see a transfer after those before it. Only weakly ordered processors need an
 * instruction for that. */
static inline void fs_before_copy(void) { atomic_thread_fence(memory_order_acq_rel); }

enum fs_action {
    FS_PUT,
    FS_GET,
    FS_ACCUMULATE, /* atomic by element against this and the next */
    FS_FETCH,      /* accumulate, and return what was there */
    FS_ACTIONS
};

enum fs_urgency {
    FS_LATER, /* may be held briefly, to share a message with later transfers */
    FS_SOON,  /* starts now, unless it is a short write or one of its kind is in flight */
    FS_NOW,
};

/* A shorter transfer gains more by sharing a message than by starting early. */
enum { FS_WORTH_A_MESSAGE = 4 << 10 };

/* The caller has checked the bounds, except in a dynamic window, and that the kernel exists.
 * `target` is not empty, and the other layouts in use are at least as large. Only the data that
 * `source` and `result` point at must outlive the call, and a source of up to FS_LARGEST_ELEMENT
 * bytes need not. */
struct fs_transfer {
    enum fs_action action;
    enum fs_op op;           /* FS_REPLACE for a put, FS_NO_OP for a get */
    enum fs_element element; /* FS_OPAQUE for both */
    enum fs_urgency urgency;
    int rank;
    int64_t displacement; /* in bytes */
    const struct fs_layout *target, *source_layout, *result_layout;
    const void *source, *operand;
    void *result;
};

static inline bool fs_has_source(const struct fs_transfer *transfer)
{
    return transfer->op != FS_NO_OP;
}

/* Whether its result can depend on the floating-point mode; see runtime/fp_mode.h. */
static inline bool fs_is_floating(const struct fs_transfer *transfer)
{
    return transfer->op >= FS_SUM && transfer->element >= FS_HALF;
}

static inline bool fs_has_result(enum fs_action action)
{
    return action == FS_GET || action == FS_FETCH;
}

/* Transfers are numbered as they are issued. FS_DONE is one that completed locally at once, and
 * FS_LATEST stands for everything so far. */
typedef int64_t fs_ticket;
#define FS_DONE INT64_C(0)
#define FS_LATEST INT64_MAX
enum { FS_ALL_PEERS = -1 };

enum fs_lock_mode {
    FS_SHARED,
    FS_EXCLUSIVE,
    /* Shared, for an origin that holds other members' locks and takes them in no fixed order. Two
     * such could wait for ever, each behind a writer that waits for the other, so after a while
     * this passes writers that are only queued. */
    FS_JOINING,
};

/* A window with epochs has a counter for each of these signals on each member. */
enum { FS_SIGNAL_ROUND = 0, FS_SIGNAL_COMPLETE = 32, FS_SIGNAL_POST = 33 /* plus a rank */ };

enum { FS_MOST_COMPLETERS = 32 };

/* What a back end has sent to other processes, and the path that it files that under. */
struct fs_traffic {
    int64_t messages, bytes;
    int path;
    /* Of the transfers on that path, those that an adapter carried without a message. */
    int64_t rdma_transfers, rdma_bytes;
};

enum { FS_MOST_PATHS = 4 };

/* Windows that are always open to all their members. Both back ends have all of this. */
struct fs_backend {
    /* Collective. Null on every member if one could not have its memory. */
    struct fs_window *(*create)(MPI_Comm comm, const struct fs_window_spec *spec);
    /* Collective, once every member has flushed and knows that the others have. */
    void (*destroy)(struct fs_window *window);

    /* A transfer takes effect after all that completed locally before it, to the same peer, unless
     * they are in different windows and one has epochs. The engine also keeps the order of issue
     * within a window. */
    fs_ticket (*transfer)(struct fs_window *window, const struct fs_transfer *transfer);
    /* Local completion of the transfers to a peer, up to a ticket. */
    bool (*test)(int peer, fs_ticket ticket);
    void (*wait)(int peer, fs_ticket ticket);
    /* Remote completion of all transfers to a peer, and a memory barrier. */
    void (*flush)(int peer);
    /* Lists the peers for which `flush` may have something to wait for. The caller frees that. */
    int *(*unflushed)(int *count);
    fs_ticket (*last_ticket)(void);
    /* Where a member's part is mapped here, if a put or get may be a plain copy that the back end
     * never hears of; otherwise null. Such a copy follows fs_before_copy. */
    char *(*mapping)(const struct fs_window *window, int rank);
    /* The caller promises, or stops promising, that what it reads from a window is not changed by
     * other ranks between its synchronisations. Gets may then be served from a cache. */
    void (*promise)(struct fs_window *window, bool promised);
    /* Comes before and after anything by which ranks order their work, unless that is a function of
     * struct fs_sync_ops, or creates a window. */
    void (*synchronize)(void);
    /* Comes before and after a barrier or the like, when the program may have filled its blocks.
     * Now and then it takes long, to move those to huge pages. */
    void (*tend_memory)(void);
    void (*stop)(void);

    /* For reports alone. A path is a way of reaching a member, and means nothing above this
     * interface but an index into `path_names`. */
    int (*path_of)(const struct fs_window *window, int rank);
    const char *path_names[FS_MOST_PATHS];
    struct fs_traffic (*traffic)(void);
};

/* What MPI's epochs are built from. */
struct fs_sync_ops {
    /* Whether taking a member's lock costs a round trip, so that deferring it saves one. */
    bool (*lock_is_remote)(const struct fs_window *window, int rank);
    /* Returns holding the lock, with `first` issued if it is not null. With `release`, also
     * unlocks, and the three take one round trip if the lock is free. */
    void (*lock)(struct fs_window *window, int rank, enum fs_lock_mode mode,
                 const struct fs_transfer *first, bool release);
    /* Follows the earlier transfers. A flush waits for it only if it waits for those too. */
    void (*unlock)(struct fs_window *window, int rank, enum fs_lock_mode mode);
    /* Adds one to a member's counter, after earlier transfers to it in this window. */
    void (*signal)(struct fs_window *window, int rank, int counter);
    /* Subtracts `count` from one of the caller's counters, if it has reached that. */
    bool (*collect)(struct fs_window *window, int counter, int count);
    /* Takes the place of collecting a member's FS_SIGNAL_POST: what is issued to it from now on
     * waits there for the post. False if the way to that member has no gate. */
    bool (*follow_post)(struct fs_window *window, int rank);
    /* Ends each fence of a window that has gates. It lets in what was issued to the caller after
     * that fence, and returns once the caller's node-mates have done so too. */
    void (*pass_fence)(struct fs_window *window, const char *call);

    /* For hang reports alone. The first names a member's lock. The second lists the peers behind
     * the caller's FS_SIGNAL_COMPLETE counter, as far as they fit, and returns that counter. */
    struct fs_resource (*lock_name)(const struct fs_window *window, int rank);
    int (*completers)(struct fs_window *window, int peers[FS_MOST_COMPLETERS]);
};

/* What MPI's dynamic windows, shared windows and MPI_Alloc_mem are built from. */
struct fs_memory_ops {
    /* False if the memory overlaps what is attached, or is not attached. */
    bool (*attach)(struct fs_window *window, void *base, int64_t size);
    bool (*detach)(struct fs_window *window, const void *base);

    /* Memory that node-mates can map. Null if there is none; false if it is not such memory. */
    void *(*allocate)(int64_t size, int64_t alignment);
    bool (*release)(void *memory);
    /* Collective: one block that all members map, or null on all. To be unmapped by each. */
    void *(*share)(MPI_Comm comm, int64_t size, int64_t alignment);
};

struct fs_runtime {
    struct fs_backend backend;
    /* Only the shim uses these, and only the engine has them. On the native back end they are null,
     * and the shim leaves the program's calls to the MPI library. */
    const struct fs_sync_ops *sync;
    const struct fs_memory_ops *memory;

    void (*await)(bool (*done)(void *), void *argument, struct fs_awaited awaited);
    void (*await_explained)(bool (*done)(void *), fs_explainer *explain, void *argument,
                            struct fs_awaited awaited);
    void (*await_request)(MPI_Request *request, MPI_Status *status, struct fs_awaited awaited);
    /* Tells hang reports how to ask an API, or with null that it has stopped. */
    void (*set_explainer)(enum fs_api api, const struct fs_api_explainer *explainer);
    void (*poll)(void);
    void (*poll_if_due)(void);
    /* Lets several threads transfer and wait at once, whatever MPI's thread level, if that can be
     * done. */
    bool (*allow_threads)(void);
    /* Collective, like the fs_runtime_open that it undoes. */
    void (*close)(void);
    /* Calls `action` after the program's own callbacks, and before the runtime is stopped. */
    void (*at_mpi_finalize)(void (*action)(void));

    /* Null unless a layer such as the profile has replaced the operations above. The layer must see
     * every transfer, so an API then makes no fs_plain_copy. */
    const struct fs_observer *observer;
    /* The user may be shown windows' names, by the profile or in the report of a stale read. */
    bool wants_names;

    fs_kernel *copy;
    const struct fs_home *homes; /* by peer */
    int peer;                    /* this process */
    /* The lowest peer whose allocated memory is at the same address here as there. */
    int first_neighbour;
    bool is_native;
    bool has_thread;    /* for progress, on every rank, at least once a window needs one */
    bool threaded;      /* the program asked for MPI_THREAD_MULTIPLE */
    char choices[1792]; /* what was chosen and why, a line for each */
};

/* A put or get through the back end's `mapping`. */
static inline __attribute__((always_inline)) void fs_plain_copy(const struct fs_runtime *runtime,
                                                                struct fs_rows to,
                                                                struct fs_rows from, int64_t run,
                                                                int64_t count)
{
    fs_before_copy();
    if (count == 1)
        fs_copy_run(to.at, from.at, run);
    else
        runtime->copy(&(struct fs_rows){to.at, to.stride, NULL},
                      &(struct fs_rows){from.at, from.stride, NULL}, run, count, NULL);
}

/* Completes a collective call that has been started, serving other ranks meanwhile. */
static inline void fs_finish_collective(const struct fs_runtime *runtime, const char *call,
                                        enum fs_wait_kind kind, struct fs_collective *collective)
{
    runtime->await_explained(fs_collective_has_ended, fs_collective_explain, collective,
                             fs_waiting_in(call, kind, -1));
}

/* Collective. Starts the runtime over `comm`, unless it is running over more. */
const struct fs_runtime *fs_runtime_open(MPI_Comm comm);

#endif
