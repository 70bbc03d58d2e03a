/* Only its maker can free a table, but node-mates may let go after it. So the maker keeps a list of
 * those that it has released, and looks through it at each later release. Windows are freed
 * collectively, which keeps that list short. */
#include "mpi_shim/engine/node/shared_table.h"

#include "mpi_shim/engine/memory/arena.h"
#include "mpi_shim/engine/memory/node_map.h"

struct header {
    atomic_int holders;
    int maker;
    struct header *next; /* in the maker's list */
};

static struct header *_Atomic released;

char *fs_shared_table_make(int64_t bytes, int holders)
{
    struct header *header = fs_arena_allocate((int64_t)sizeof *header + bytes, 0);
    if (!header)
        return NULL;
    *header = (struct header){holders, fs_node.mate, NULL};
    return (char *)(header + 1);
}

static void keep(struct header *header)
{
    header->next = released;
    while (!atomic_compare_exchange_weak(&released, &header->next, header))
        continue;
}

void fs_shared_tables_collect(void)
{
    for (struct header *header = atomic_exchange(&released, NULL), *next; header; header = next) {
        next = header->next;
        if (header->holders == 0)
            fs_arena_release(header);
        else
            keep(header);
    }
}

void fs_shared_table_release(char *table)
{
    struct header *header = (struct header *)table - 1;
    const bool is_own = header->maker == fs_node.mate;
    header->holders--;
    if (is_own)
        keep(header);
    fs_shared_tables_collect();
}
