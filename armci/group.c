/* Groups of ranks: their calls, their communicators and their barrier. */
#include "armci/group.h"

#include "mpi_shim/runtime/quirks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, fs_group) groups;
static unsigned long groups_made;
static struct fs_group *default_group;

struct search {
    const int *world_ranks;
    int proc;
};

static int compare_with_rank(const void *key, const void *rank)
{
    const struct search *search = key;
    return search->proc - search->world_ranks[*(const int *)rank];
}

static int compare_ranks(const void *a, const void *b, void *world_ranks)
{
    return compare_with_rank(&(struct search){world_ranks, ((int *)world_ranks)[*(const int *)a]},
                             b);
}

int fs_group_rank_of(const struct fs_group *group, int proc)
{
    if (proc < 0 || group->size == 0)
        return -1;
    if (!group->by_proc) {
        const int rank = proc - group->world_ranks[0];
        return rank >= 0 && rank < group->size ? rank : -1;
    }
    const int *rank = bsearch(&(struct search){group->world_ranks, proc}, group->by_proc,
                              group->size, sizeof *rank, compare_with_rank);
    return rank ? *rank : -1;
}

static int *sort_by_proc(int *world_ranks, int size)
{
    int consecutive = 0;
    while (consecutive < size && world_ranks[consecutive] == world_ranks[0] + consecutive)
        consecutive++;
    if (consecutive == size)
        return NULL;
    int *ranks = fs_calloc(size, sizeof *ranks);
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = rank;
    qsort_r(ranks, size, sizeof *ranks, compare_ranks, world_ranks);
    return ranks;
}

void fs_group_release(struct fs_group *group)
{
    if (--group->references > 0)
        return;
    free(group->by_proc);
    free(group);
}

struct fs_group *fs_group_new(const int *world_ranks, int size)
{
    struct fs_group *group = fs_calloc(1, sizeof *group + size * sizeof *world_ranks);
    memcpy(group->world_ranks, world_ranks, size * sizeof *world_ranks);
    group->size = size;
    group->references = 1;
    group->by_proc = sort_by_proc(group->world_ranks, size);
    group->rank = fs_group_rank_of(group, fs_armci.rank);
    group->comm = group->programs_comm = MPI_COMM_NULL;
    pthread_mutex_lock(&lock);
    group->serial = ++groups_made;
    LIST_INSERT_HEAD(&groups, group, link);
    pthread_mutex_unlock(&lock);
    return group;
}

void fs_group_discard(struct fs_group *group)
{
    if (!group)
        return;
    if (group->programs_comm != MPI_COMM_NULL && group->programs_comm != group->comm)
        PMPI_Comm_free(&group->programs_comm);
    if (group->comm != MPI_COMM_NULL)
        PMPI_Comm_free(&group->comm);
    pthread_mutex_lock(&lock);
    LIST_REMOVE(group, link);
    pthread_mutex_unlock(&lock);
    fs_group_release(group);
}

/* MPI's constructors serve nobody while they wait, so the members first meet in a way that does. */
static void meet(const struct fs_group *group)
{
    for (int64_t distance = 1; distance < group->size; distance *= 2) {
        MPI_Request requests[2];
        const int to = group->world_ranks[(group->rank + distance) % group->size];
        const int from = group->world_ranks[(group->rank - distance + group->size) % group->size];
        PMPI_Isend(NULL, 0, MPI_BYTE, to, FS_TAG_MEET, fs_armci.internal, &requests[0]);
        PMPI_Irecv(NULL, 0, MPI_BYTE, from, FS_TAG_MEET, fs_armci.internal, &requests[1]);
        for (int i = 0; i < 2; i++)
            fs_finish(NULL, FS_WAIT_GROUP, &requests[i]);
    }
}

MPI_Comm fs_group_comm(struct fs_group *group)
{
    if (group->comm != MPI_COMM_NULL || group->rank < 0)
        return group->comm;
    MPI_Group world, members;
    meet(group);
    PMPI_Comm_group(fs_armci.internal, &world);
    PMPI_Group_incl(world, group->size, group->world_ranks, &members);
    PMPI_Comm_create_group(fs_armci.internal, members, FS_TAG_CREATE, &group->comm);
    PMPI_Group_free(&members);
    PMPI_Group_free(&world);
    return group->comm;
}

/* Collective over the members, the first time. A duplicate is made only where it is needed, since
 * MPICH has few communicators to give. */
static MPI_Comm comm_for_program(struct fs_group *group)
{
    if (group->programs_comm != MPI_COMM_NULL || fs_group_comm(group) == MPI_COMM_NULL)
        return group->programs_comm;
    if (fs_has_quirk(FS_QUIRK_PENDING_DUPLICATE))
        PMPI_Comm_dup(group->comm, &group->programs_comm);
    else
        group->programs_comm = group->comm;
    return group->programs_comm;
}

void fs_groups_start(void)
{
    int *ranks = fs_calloc(fs_armci.size, sizeof *ranks);
    for (int rank = 0; rank < fs_armci.size; rank++)
        ranks[rank] = rank;
    default_group = fs_armci.world = fs_group_new(ranks, fs_armci.size);
    PMPI_Comm_dup(fs_armci.internal, &fs_armci.world->comm);
    comm_for_program(fs_armci.world);
    free(ranks);
}

void fs_groups_stop(void)
{
    for (struct fs_group *group = LIST_FIRST(&groups), *next; group; group = next) {
        next = LIST_NEXT(group, link);
        fs_group_discard(group);
    }
}

/* Copies outlive ARMCI_Group_free, so their state is not touched until it is known to exist. */
static bool is_alive(const ARMCI_Group *group)
{
    pthread_mutex_lock(&lock);
    const struct fs_group *known =
        group->state == fs_armci.world ? fs_armci.world : LIST_FIRST(&groups);
    while (known && known != group->state)
        known = LIST_NEXT(known, link);
    const bool alive = known && known->serial == group->serial;
    pthread_mutex_unlock(&lock);
    return alive;
}

static struct fs_group *state_of(const char *call, const ARMCI_Group *group)
{
    fs_check_running(call);
    fs_check_pointer(call, "the group", group);
    if (!is_alive(group))
        fs_die("%s: the group has been freed, or was never created", call);
    return group->state;
}

struct fs_group *fs_member_of(const char *call, const ARMCI_Group *group)
{
    struct fs_group *state = state_of(call, group);
    if (state->rank < 0)
        fs_die("%s: the caller is not a member of the group", call);
    return state;
}

struct fs_group *fs_world(const char *call)
{
    fs_check_running(call);
    return fs_armci.world;
}

void fs_group_barrier(const char *call, struct fs_group *group)
{
    struct fs_collective barrier = {.comm = fs_group_comm(group)};
    /* Global Arrays fences only for the members, even after it has written to other ranks. */
    fs_armci.runtime->backend.flush(FS_ALL_PEERS);
    fs_tend_memory();
    fs_synchronize();
    atomic_thread_fence(memory_order_seq_cst);
    PMPI_Ibarrier(barrier.comm, &barrier.request);
    fs_finish_collective(fs_armci.runtime, call, FS_WAIT_BARRIER, &barrier);
    fs_tend_memory();
    fs_synchronize();
    atomic_thread_fence(memory_order_seq_cst);
}

static void publish(const char *call, struct fs_group *state, ARMCI_Group *group)
{
    fs_check_pointer(call, "the group", group);
    *group = (ARMCI_Group){.comm = comm_for_program(state),
                           .reserved_comm = MPI_COMM_NULL,
                           .state = state,
                           .serial = state->serial,
                           .rank = state->rank,
                           .size = state->size};
}

static int world_rank_of(const char *call, const struct fs_group *group, int rank)
{
    if (rank < 0 || rank >= group->size)
        fs_die("%s: rank %d is out of range; the group has %d members", call, rank, group->size);
    return group->world_ranks[rank];
}

static void create(const char *call, int size, const int *ranks, ARMCI_Group *group,
                   const struct fs_group *parent)
{
    fs_check_count(call, "the number of members", size);
    if (size > 0)
        fs_check_pointer(call, "the list of members", ranks);
    int *members = fs_calloc(size, sizeof *members);
    bool *listed = fs_calloc(parent->size, sizeof *listed);
    for (int i = 0; i < size; i++) {
        members[i] = world_rank_of(call, parent, ranks[i]);
        if (listed[ranks[i]])
            fs_die("%s: rank %d is listed twice", call, ranks[i]);
        listed[ranks[i]] = true;
    }
    publish(call, fs_group_new(members, size), group);
    free(listed);
    free(members);
}

void ARMCI_Group_create(int size, int *ranks, ARMCI_Group *group)
{
    fs_check_running(__func__);
    create(__func__, size, ranks, group, default_group);
}

void ARMCI_Group_create_child(int size, int *ranks, ARMCI_Group *group, ARMCI_Group *parent)
{
    create(__func__, size, ranks, group, state_of(__func__, parent));
}

static int split(const char *call, const ARMCI_Group *parent, int color, int key,
                 ARMCI_Group *group)
{
    struct fs_group *whole = fs_member_of(call, parent);
    if (color != MPI_UNDEFINED)
        fs_check_count(call, "the color", color);
    MPI_Comm comm;
    int size = 0, *members = fs_calloc(whole->size, sizeof *members);
    fs_group_barrier(call, whole);
    PMPI_Comm_split(whole->comm, color, key, &comm);
    if (comm != MPI_COMM_NULL) {
        PMPI_Comm_size(comm, &size);
        PMPI_Allgather(&fs_armci.rank, 1, MPI_INT, members, 1, MPI_INT, comm);
    }
    struct fs_group *part = fs_group_new(members, size);
    part->comm = comm;
    publish(call, part, group);
    free(members);
    return 0;
}

int ARMCIX_Group_split(ARMCI_Group *parent, int color, int key, ARMCI_Group *group)
{
    return split(__func__, parent, color, key, group);
}

int ARMCIX_Group_dup(ARMCI_Group *parent, ARMCI_Group *group)
{
    return split(__func__, parent, 0, 0, group);
}

void ARMCI_Group_free(ARMCI_Group *group)
{
    struct fs_group *state = state_of(__func__, group);
    *group = (ARMCI_Group){.comm = MPI_COMM_NULL, .reserved_comm = MPI_COMM_NULL, .rank = -1};
    if (state == fs_armci.world)
        return;
    if (state == default_group)
        default_group = fs_armci.world;
    fs_group_discard(state->scopes[SCOPE_NODE]);
    fs_group_discard(state->scopes[SCOPE_MASTERS]);
    fs_group_discard(state);
}

int ARMCI_Group_rank(ARMCI_Group *group, int *rank)
{
    fs_check_pointer(__func__, "the place for the rank", rank);
    *rank = state_of(__func__, group)->rank;
    return *rank < 0 ? -1 : 0;
}

void ARMCI_Group_size(ARMCI_Group *group, int *size)
{
    fs_check_pointer(__func__, "the place for the size", size);
    *size = state_of(__func__, group)->size;
}

void ARMCI_Group_set_default(ARMCI_Group *group) { default_group = state_of(__func__, group); }

void ARMCI_Group_get_default(ARMCI_Group *group)
{
    fs_check_running(__func__);
    publish(__func__, default_group, group);
}

void ARMCI_Group_get_world(ARMCI_Group *group) { publish(__func__, fs_world(__func__), group); }

int ARMCI_Absolute_id(ARMCI_Group *group, int rank)
{
    return world_rank_of(__func__, state_of(__func__, group), rank);
}

MPI_Comm armci_group_comm(ARMCI_Group *group) { return state_of(__func__, group)->programs_comm; }
