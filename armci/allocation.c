/* ARMCI_Malloc and ARMCI_Free, and the list of live allocations. */
#include "armci/allocation.h"

#include "armci/array_name.h"
#include "armci/directory.h"
#include "armci/domain.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* It holds a reference to its group, since the program may free that first. */
struct allocation {
    struct fs_listing listing;
    TAILQ_ENTRY(allocation) link;
    char name[128];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* In order of creation, which is an order in which all ranks can destroy them together. */
static TAILQ_HEAD(, allocation) allocations = TAILQ_HEAD_INITIALIZER(allocations);

struct fs_window *fs_allocate(struct fs_group *group, int64_t bytes)
{
    const struct fs_window_spec spec = {
        .memory = FS_ALLOCATED, .size = bytes, .unit = 1, .must_share = fs_domain_size() > 1};
    struct fs_window *window = fs_armci.runtime->backend.create(group->comm, &spec);
    if (!window)
        return NULL;
    struct allocation *allocation = fs_calloc(1, sizeof *allocation);
    allocation->listing = (struct fs_listing){.window = window, .group = group};
    group->references++;
    window->owner = allocation;
    window->name = allocation->name;
    fs_directory_add(&allocation->listing);
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&allocations, allocation, link);
    pthread_mutex_unlock(&lock);
    return window;
}

static void destroy(struct allocation *allocation)
{
    pthread_mutex_lock(&lock);
    TAILQ_REMOVE(&allocations, allocation, link);
    pthread_mutex_unlock(&lock);
    fs_armci.runtime->backend.destroy(allocation->listing.window);
    fs_group_release(allocation->listing.group);
    free(allocation);
}

void fs_deallocate(struct fs_window *window)
{
    struct allocation *allocation = window->owner;
    fs_directory_remove(&allocation->listing);
    destroy(allocation);
}

/* The directory is dropped whole afterwards, which is quicker than removing each entry. */
void fs_allocations_stop(void)
{
    for (struct allocation *next = TAILQ_FIRST(&allocations), *oldest; (oldest = next);) {
        next = TAILQ_NEXT(oldest, link);
        destroy(oldest);
    }
}

/* For the profile, and for the cache's report of a stale read. */
static void give_name(struct fs_window *window, const char *name)
{
    struct allocation *allocation = window->owner;
    if (!name || !*name)
        return;
    snprintf(allocation->name, sizeof allocation->name, "%s", name);
    if (fs_armci.observed)
        fs_armci.runtime->observer->name_window(window, name);
}

static int allocate(const char *call, void **pointers, armci_size_t bytes, struct fs_group *group)
{
    fs_check_pointer(call, "the array of pointers", pointers);
    fs_check_count(call, "the size", bytes);
    struct fs_window *window = fs_allocate(group, bytes);
    bool empty = true;
    for (int rank = 0; rank < group->size; rank++) {
        const bool has_block = window && fs_member_size(window, rank) > 0;
        pointers[rank] = has_block ? (void *)fs_member_base(window, rank) : NULL;
        empty &= !has_block;
    }
    if (!window)
        return 1;
    if (fs_armci.runtime->wants_names)
        give_name(window, fs_array_name(pointers, group));
    /* No member could name it again. */
    if (empty)
        fs_deallocate(window);
    return 0;
}

/* A member with no block passes NULL. The reduction that tells it which allocation is meant also
 * tells everyone that all transfers have landed. */
static int deallocate(const char *call, void *pointer, const struct fs_group *group)
{
    const struct fs_block own = *fs_directory_find(fs_armci.rank, (uintptr_t)pointer);
    if (own.base != (uintptr_t)pointer)
        fs_die("%s: %p is not the start of an allocation of this rank's", call, pointer);
    if (pointer && own.window->size != group->size)
        fs_die("%s: %p was allocated by a group of %d, and is being freed by one of %d", call,
               pointer, own.window->size, group->size);
    struct {
        long address;
        int proc;
    } named = {(intptr_t)pointer, fs_armci.rank};
    struct fs_collective reduction = {.comm = group->comm};
    fs_armci.runtime->backend.flush(FS_ALL_PEERS);
    fs_synchronize();
    PMPI_Iallreduce(MPI_IN_PLACE, &named, 1, MPI_LONG_INT, MPI_MAXLOC, group->comm,
                    &reduction.request);
    fs_finish_collective(fs_armci.runtime, call, FS_WAIT_FREEING, &reduction);
    fs_synchronize();
    if (!named.address)
        return 0;
    struct fs_window *window = fs_directory_find(named.proc, named.address)->window;
    if (!window || (pointer && window != own.window))
        fs_die("%s: rank %d is freeing a different allocation; free them in the same order", call,
               named.proc);
    fs_deallocate(window);
    return 0;
}

int PARMCI_Malloc(void **pointers, armci_size_t bytes)
{
    return fs_keep_frame(allocate("ARMCI_Malloc", pointers, bytes, fs_world("ARMCI_Malloc")));
}
FS_PROFILED(ARMCI_Malloc);

int PARMCI_Malloc_group(void **pointers, armci_size_t bytes, ARMCI_Group *group)
{
    const char *call = "ARMCI_Malloc_group";
    return fs_keep_frame(allocate(call, pointers, bytes, fs_member_of(call, group)));
}
FS_PROFILED(ARMCI_Malloc_group);

int PARMCI_Malloc_memdev(void **pointers, armci_size_t bytes, const char *device)
{
    (void)device;
    return fs_keep_frame(
        allocate("ARMCI_Malloc_memdev", pointers, bytes, fs_world("ARMCI_Malloc_memdev")));
}
FS_PROFILED(ARMCI_Malloc_memdev);

int PARMCI_Malloc_group_memdev(void **pointers, armci_size_t bytes, ARMCI_Group *group,
                               const char *device)
{
    (void)device;
    const char *call = "ARMCI_Malloc_group_memdev";
    return fs_keep_frame(allocate(call, pointers, bytes, fs_member_of(call, group)));
}
FS_PROFILED(ARMCI_Malloc_group_memdev);

void ARMCIX_Name_allocation(const void *address, int proc, const char *name)
{
    fs_check_rank(__func__, proc);
    fs_check_pointer(__func__, "the name", name);
    give_name(fs_block_of(__func__, proc, (uintptr_t)address, 1).window, name);
}

void ARMCIX_Cache_promise(const void *address, int proc, int promised)
{
    fs_check_rank(__func__, proc);
    fs_armci.runtime->backend.promise(fs_block_of(__func__, proc, (uintptr_t)address, 1).window,
                                      promised);
}

int PARMCI_Free(void *pointer) { return deallocate("ARMCI_Free", pointer, fs_world("ARMCI_Free")); }
FS_PROFILED(ARMCI_Free);

int PARMCI_Free_group(void *pointer, ARMCI_Group *group)
{
    return deallocate("ARMCI_Free_group", pointer, fs_member_of("ARMCI_Free_group", group));
}
FS_PROFILED(ARMCI_Free_group);

int PARMCI_Free_memdev(void *pointer)
{
    return deallocate("ARMCI_Free_memdev", pointer, fs_world("ARMCI_Free_memdev"));
}
FS_PROFILED(ARMCI_Free_memdev);
