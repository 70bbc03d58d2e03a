/* Queue locks after Mellor-Crummey and Scott. A mutex is one word at its host, naming the last
 * entry in its queue. Each entry is in its owner's memory, so a waiter watches only that.
 * Words are ints (FS_QUIRK_WIDE_COMPARE_SWAP). */
#include "armci/mutex.h"

#include "armci/allocation.h"
#include "armci/transfer.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

/* How many of a set's mutexes one rank can hold or await at once, as long as every member's entries
 * can be named by an int. Unused entries take no memory. */
enum { ENTRIES = 16384, NOBODY = 0 };

/* Others add to these once, and the owner takes the value and leaves 0. */
struct entry {
    int granted, successor;
};

/* A member's block. */
struct block {
    struct entry entries[ENTRIES];
    int tails[];
};

struct claim {
    LIST_ENTRY(claim) link;
    int entry, mutex, proc;
    const int *tail;
};

struct armcix_mutex_hdl_s {
    LIST_ENTRY(armcix_mutex_hdl_s) link;
    struct fs_group *group;
    struct fs_window *window;
    LIST_HEAD(, claim) held, spare;
    int entries_made;
};

/* Guards the lists, here and in the sets. */
static pthread_mutex_t lists = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, armcix_mutex_hdl_s) sets;
static armcix_mutex_hdl_t default_set;

/* One lock or unlock. */
struct attempt {
    const char *call;
    armcix_mutex_hdl_t set;
    int mutex, proc;
    int *tail;
};

static struct attempt begin(const char *call, armcix_mutex_hdl_t set, int mutex, int proc)
{
    fs_check_rank(call, proc);
    if (!set)
        fs_die("%s: there are no mutexes; create them first", call);
    const int host = fs_group_rank_of(set->group, proc);
    if (host < 0)
        fs_die("%s: rank %d is not in the group that created the mutexes", call, proc);
    struct block *block = (struct block *)fs_member_base(set->window, host);
    const int count = (int)((fs_member_size(set->window, host) - sizeof *block) / sizeof(int));
    if (mutex < 0 || mutex >= count)
        fs_die("%s: mutex %d is out of range; rank %d hosts %d", call, mutex, proc, count);
    return (struct attempt){call, set, mutex, proc, &block->tails[mutex]};
}

static int name_of(const struct attempt *attempt, const struct claim *claim)
{
    return 1 + claim->entry * attempt->set->group->size + attempt->set->group->rank;
}

static struct entry *entry_named(const struct attempt *attempt, int name)
{
    const struct fs_window *window = attempt->set->window;
    struct block *block = (struct block *)fs_member_base(window, (name - 1) % window->size);
    return &block->entries[(name - 1) / window->size];
}

static int owner_of(const struct attempt *attempt, int name)
{
    return attempt->set->group->world_ranks[(name - 1) % attempt->set->group->size];
}

/* With `expected`, only if that is what the word holds. */
static int exchange(const struct attempt *attempt, int proc, int *word, int value,
                    const int *expected)
{
    int old;
    fs_fetch_element((struct fs_call){.name = attempt->call,
                                      .proc = proc,
                                      .op = expected ? FS_COMPARE_SWAP : FS_REPLACE,
                                      .element = FS_INT32,
                                      .operand = expected},
                     &value, &old, word);
    return old;
}

static void tell(const struct attempt *attempt, int proc, int *word, int value)
{
    struct fs_call call = fs_acc_call(attempt->call, proc, ARMCI_ACC_INT, &(int){1});
    call.urgency = FS_NOW;
    fs_contiguous(call, &value, word, sizeof value);
}

__attribute__((no_sanitize("thread"))) static bool is_set(void *word)
{
    return *(volatile int *)word != 0;
}

/* A wait for a word of the caller's entry. */
struct listening {
    const struct attempt *attempt;
    int *word;
    int ahead; /* in the queue, or NOBODY if the caller holds the mutex */
};

static bool has_heard(void *listening) { return is_set(((struct listening *)listening)->word); }

static struct fs_resource name_of_mutex(int proc, const int *tail, int mutex)
{
    return (struct fs_resource){(intptr_t)tail, fs_armci.peer_of[proc], mutex};
}

static void explain(void *argument, struct fs_explanation *explanation)
{
    const struct listening *listening = argument;
    const struct attempt *attempt = listening->attempt;
    explanation->call = attempt->call;
    if (listening->ahead == NOBODY)
        return;
    explanation->need = FS_NEEDS_MUTEX;
    explanation->resource = name_of_mutex(attempt->proc, attempt->tail, attempt->mutex);
    fs_peer_set_add(&explanation->peers, fs_armci.peer_of[owner_of(attempt, listening->ahead)]);
}

/* The load only hints. The exchange is what waits for the teller to have finished. */
static int hear(const struct attempt *attempt, int *word, int ahead)
{
    const struct fs_awaited awaited = fs_waiting_for(FS_WAIT_MUTEX, fs_armci.peer_of[attempt->proc],
                                                     attempt->set->window->number);
    fs_armci.runtime->await_explained(has_heard, explain, &(struct listening){attempt, word, ahead},
                                      awaited);
    return exchange(attempt, fs_armci.rank, word, 0, NULL);
}

static struct claim *find_held(const struct attempt *attempt)
{
    struct claim *claim = LIST_FIRST(&attempt->set->held);
    while (claim && (claim->mutex != attempt->mutex || claim->proc != attempt->proc))
        claim = LIST_NEXT(claim, link);
    return claim;
}

static struct claim *take_claim(const struct attempt *attempt, bool will_wait)
{
    armcix_mutex_hdl_t set = attempt->set;
    pthread_mutex_lock(&lists);
    if (will_wait && !fs_armci.threaded && find_held(attempt))
        fs_die("%s: the caller already holds mutex %d of rank %d", attempt->call, attempt->mutex,
               attempt->proc);
    struct claim *claim = LIST_FIRST(&set->spare);
    if (claim) {
        LIST_REMOVE(claim, link);
    } else if (set->entries_made < fs_min(ENTRIES, INT_MAX / set->group->size)) {
        claim = fs_calloc(1, sizeof *claim);
        claim->entry = set->entries_made++;
        *entry_named(attempt, name_of(attempt, claim)) = (struct entry){0};
    } else {
        fs_die("%s: the caller holds %d mutexes of one set, which is the limit", attempt->call,
               set->entries_made);
    }
    pthread_mutex_unlock(&lists);
    claim->mutex = attempt->mutex;
    claim->proc = attempt->proc;
    claim->tail = attempt->tail;
    return claim;
}

static void file_claim(armcix_mutex_hdl_t set, struct claim *claim, bool held)
{
    pthread_mutex_lock(&lists);
    if (held)
        LIST_INSERT_HEAD(&set->held, claim, link);
    else
        LIST_INSERT_HEAD(&set->spare, claim, link);
    pthread_mutex_unlock(&lists);
}

static void lock(struct attempt attempt)
{
    fs_synchronize();
    struct claim *claim = take_claim(&attempt, true);
    const int mine = name_of(&attempt, claim);
    const int ahead = exchange(&attempt, attempt.proc, attempt.tail, mine, NULL);
    if (ahead != NOBODY) {
        tell(&attempt, owner_of(&attempt, ahead), &entry_named(&attempt, ahead)->successor, mine);
        hear(&attempt, &entry_named(&attempt, mine)->granted, ahead);
    }
    file_claim(attempt.set, claim, true);
    fs_synchronize();
}

static void unlock(struct attempt attempt)
{
    pthread_mutex_lock(&lists);
    struct claim *claim = find_held(&attempt);
    if (!claim)
        fs_die("%s: the caller does not hold mutex %d of rank %d", attempt.call, attempt.mutex,
               attempt.proc);
    LIST_REMOVE(claim, link);
    pthread_mutex_unlock(&lists);

    fs_synchronize();
    fs_armci.runtime->backend.flush(FS_ALL_PEERS);
    const int mine = name_of(&attempt, claim);
    int *successor = &entry_named(&attempt, mine)->successor;
    if (is_set(successor) ||
        exchange(&attempt, attempt.proc, attempt.tail, NOBODY, &mine) != mine) {
        const int next = hear(&attempt, successor, NOBODY);
        tell(&attempt, owner_of(&attempt, next), &entry_named(&attempt, next)->granted, 1);
    }
    file_claim(attempt.set, claim, false);
}

static armcix_mutex_hdl_t create(const char *call, int count, struct fs_group *group)
{
    fs_check_count(call, "the number of mutexes", count);
    struct fs_window *window =
        fs_allocate(group, (int64_t)(sizeof(struct block) + count * sizeof(int)));
    if (!window)
        fs_die("%s: some member has no memory for its mutexes", call);
    if (fs_armci.observed)
        fs_armci.runtime->observer->name_window(window, "ARMCI's mutexes");
    for (int i = 0; i < count; i++)
        ((struct block *)window->base)->tails[i] = NOBODY;
    fs_group_barrier(call, group);

    /* The set has its own copy of the group, since the program may free that first. */
    armcix_mutex_hdl_t set = fs_calloc(1, sizeof *set);
    set->group = fs_group_new(group->world_ranks, group->size);
    set->window = window;
    PMPI_Comm_dup(group->comm, &set->group->comm);
    pthread_mutex_lock(&lists);
    LIST_INSERT_HEAD(&sets, set, link);
    pthread_mutex_unlock(&lists);
    return set;
}

static void free_claims(struct claim *claim)
{
    for (struct claim *next; claim; claim = next) {
        next = LIST_NEXT(claim, link);
        free(claim);
    }
}

static void forget(armcix_mutex_hdl_t set)
{
    pthread_mutex_lock(&lists);
    LIST_REMOVE(set, link);
    pthread_mutex_unlock(&lists);
    free_claims(LIST_FIRST(&set->held));
    free_claims(LIST_FIRST(&set->spare));
    if (set == default_set)
        default_set = NULL;
    free(set);
}

static int destroy(const char *call, armcix_mutex_hdl_t set)
{
    fs_check_running(call);
    if (!set)
        fs_die("%s: there are no mutexes to destroy", call);
    fs_group_barrier(call, set->group);
    fs_deallocate(set->window);
    fs_group_discard(set->group);
    forget(set);
    return 0;
}

static int list_held(struct fs_held_lock *held, int most)
{
    int count = 0;
    pthread_mutex_lock(&lists);
    for (armcix_mutex_hdl_t set = LIST_FIRST(&sets); set; set = LIST_NEXT(set, link))
        for (const struct claim *claim = LIST_FIRST(&set->held); claim && count < most;
             claim = LIST_NEXT(claim, link))
            held[count++] =
                (struct fs_held_lock){name_of_mutex(claim->proc, claim->tail, claim->mutex), true};
    pthread_mutex_unlock(&lists);
    return count;
}

void fs_mutexes_start(void)
{
    static const struct fs_api_explainer explainer = {list_held, NULL};
    fs_armci.runtime->set_explainer(FS_API_ARMCI, &explainer);
}

void fs_mutexes_stop(void)
{
    fs_armci.runtime->set_explainer(FS_API_ARMCI, NULL);
    for (armcix_mutex_hdl_t set = LIST_FIRST(&sets), next; set; set = next) {
        next = LIST_NEXT(set, link);
        forget(set);
    }
}

int PARMCI_Create_mutexes(int count)
{
    const char *call = "ARMCI_Create_mutexes";
    if (default_set)
        fs_die("%s: mutexes exist already; call ARMCI_Destroy_mutexes first", call);
    default_set = create(call, count, fs_world(call));
    return 0;
}
FS_PROFILED(ARMCI_Create_mutexes);

int PARMCI_Destroy_mutexes(void) { return destroy("ARMCI_Destroy_mutexes", default_set); }
FS_PROFILED(ARMCI_Destroy_mutexes);

void PARMCI_Lock(int mutex, int proc) { lock(begin("ARMCI_Lock", default_set, mutex, proc)); }
FS_PROFILED(ARMCI_Lock);

void PARMCI_Unlock(int mutex, int proc) { unlock(begin("ARMCI_Unlock", default_set, mutex, proc)); }
FS_PROFILED(ARMCI_Unlock);

armcix_mutex_hdl_t ARMCIX_Create_mutexes_hdl(int count, ARMCI_Group *group)
{
    return create(__func__, count, fs_member_of(__func__, group));
}

int ARMCIX_Destroy_mutexes_hdl(armcix_mutex_hdl_t set) { return destroy(__func__, set); }

void ARMCIX_Lock_hdl(armcix_mutex_hdl_t set, int mutex, int proc)
{
    lock(begin(__func__, set, mutex, proc));
}

int ARMCIX_Trylock_hdl(armcix_mutex_hdl_t set, int mutex, int proc)
{
    const struct attempt attempt = begin(__func__, set, mutex, proc);
    fs_synchronize();
    struct claim *claim = take_claim(&attempt, false);
    const bool taken =
        exchange(&attempt, proc, attempt.tail, name_of(&attempt, claim), &(int){NOBODY}) == NOBODY;
    file_claim(set, claim, taken);
    fs_synchronize();
    /* Callers try in a loop, and the holder may need this rank to serve it. */
    if (!taken)
        fs_armci.runtime->poll();
    return !taken;
}

void ARMCIX_Unlock_hdl(armcix_mutex_hdl_t set, int mutex, int proc)
{
    unlock(begin(__func__, set, mutex, proc));
}
