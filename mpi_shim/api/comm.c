/* Works the facts out from a communicator's group, and remembers them for the latest groups.
 *
 * An attribute would be the usual cache, but setting one while the library walks the program's own
 * makes Open MPI skip those. A library gives out the same handle for a communicator's group each
 * time, and cannot reuse that handle while the cache holds a reference to it. */
#include "mpi_shim/api/comm.h"

#include "mpi_shim/runtime/ranks.h"

enum { CACHED_GROUPS = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry {
    MPI_Group group;
    struct fs_comm_facts facts;
} cache[CACHED_GROUPS];
static int64_t entries_made; /* each replaces the oldest */

static int entry_count(void) { return (int)fs_min(entries_made, CACHED_GROUPS); }

static bool is_subset(MPI_Group part, MPI_Group whole)
{
    MPI_Group strangers;
    int count;
    PMPI_Group_difference(part, whole, &strangers);
    PMPI_Group_size(strangers, &count);
    PMPI_Group_free(&strangers);
    return count == 0;
}

/* The shim's peers are the ranks of MPI_COMM_WORLD. */
static struct fs_comm_facts facts_of(MPI_Group members)
{
    MPI_Group world;
    int rank, size;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_rank(members, &rank);
    PMPI_Group_size(members, &size);
    struct fs_comm_facts facts = {.is_served = members == world || is_subset(members, world)};
    if (facts.is_served) {
        const unsigned first = fs_group_rank_in(members, 0, world),
                       last = fs_group_rank_in(members, size - 1, world);
        facts.fingerprint = (first * 31 + last) * 31 + size;
        for (int64_t distance = 1; distance < size; distance *= 2)
            facts.partners[facts.rounds++] = (struct fs_partners){
                fs_group_rank_in(members, (int)((rank + distance) % size), world),
                fs_group_rank_in(members, (int)((rank - distance + size) % size), world)};
    }
    PMPI_Group_free(&world);
    return facts;
}

static bool look_up(MPI_Group group, struct fs_comm_facts *facts)
{
    pthread_mutex_lock(&lock);
    const struct entry *entry = cache, *end = cache + entry_count();
    while (entry < end && entry->group != group)
        entry++;
    if (entry < end)
        *facts = entry->facts;
    pthread_mutex_unlock(&lock);
    return entry < end;
}

/* Takes over the reference. Returns the one that the cache has dropped, or MPI_GROUP_NULL. */
static MPI_Group remember(MPI_Group group, const struct fs_comm_facts *facts)
{
    pthread_mutex_lock(&lock);
    struct entry *entry = &cache[entries_made % CACHED_GROUPS];
    MPI_Group dropped = entries_made++ < CACHED_GROUPS ? MPI_GROUP_NULL : entry->group;
    *entry = (struct entry){group, *facts};
    pthread_mutex_unlock(&lock);
    return dropped;
}

struct fs_comm_facts fs_comm_facts(MPI_Comm comm)
{
    struct fs_comm_facts facts = {.is_served = false};
    MPI_Group group;
    int inter = true;
    if (!fs_shim || !comm || comm == MPI_COMM_NULL ||
        PMPI_Comm_test_inter(comm, &inter) != MPI_SUCCESS || inter)
        return facts;
    PMPI_Comm_group(comm, &group);
    if (!look_up(group, &facts)) {
        facts = facts_of(group);
        group = remember(group, &facts);
    }
    if (group != MPI_GROUP_NULL)
        PMPI_Group_free(&group);
    return facts;
}

void fs_comm_facts_stop(void)
{
    for (int i = 0; i < entry_count(); i++)
        PMPI_Group_free(&cache[i].group);
    entries_made = 0;
}
