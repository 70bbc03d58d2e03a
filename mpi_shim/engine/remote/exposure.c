/* Ids count upwards, so that a stale one finds nothing, and the members of a window can agree on
 * the highest that any of them proposes. They are kept in a hash table with chains. */
#include "mpi_shim/engine/remote/exposure.h"

#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

static struct fs_engine_window **chains;
static uint32_t capacity, count; /* the first is 0 or a power of two */
static uint32_t next_id = 1;

static struct fs_engine_window **chain_of(uint32_t id)
{
    return &chains[(uint64_t)(id * 0x9e3779b1U) * capacity >> 32];
}

static void link_in(struct fs_engine_window *window)
{
    struct fs_engine_window **chain = chain_of(window->own.id);
    window->next = *chain;
    *chain = window;
}

static void grow(void)
{
    struct fs_engine_window **old = chains;
    const uint32_t old_capacity = capacity;
    capacity = capacity ? 2 * capacity : 64;
    chains = fs_calloc(capacity, sizeof(struct fs_engine_window *));
    for (uint32_t at = 0; at < old_capacity; at++)
        for (struct fs_engine_window *window; (window = old[at]); link_in(window))
            old[at] = window->next;
    free(old);
}

void fs_expose(struct fs_engine_window *window)
{
    if (count++ == capacity)
        grow();
    /* After four billion windows the count starts again. */
    while (fs_exposed(next_id))
        next_id++;
    window->own.id = next_id++;
    link_in(window);
}

void fs_expose_as(struct fs_engine_window *window, uint32_t wanted)
{
    if (wanted == window->own.id)
        return;
    fs_withdraw(window);
    if ((int32_t)(wanted - next_id) > 0)
        next_id = wanted;
    fs_expose(window);
}

void fs_withdraw(struct fs_engine_window *window)
{
    struct fs_engine_window **link = chain_of(window->own.id);
    while (*link != window)
        link = &(*link)->next;
    *link = window->next;
    count--;
}

struct fs_engine_window *fs_exposed(uint32_t id)
{
    struct fs_engine_window *window = capacity ? *chain_of(id) : NULL;
    while (window && window->own.id != id)
        window = window->next;
    return window;
}

struct fs_window *fs_exposed_at_peer(int peer, uint32_t id, int *rank)
{
    for (uint32_t at = 0; at < capacity; at++) {
        for (struct fs_engine_window *window = chains[at]; window; window = window->next) {
            struct fs_window *common = &window->common;
            if (common->memory == FS_DYNAMIC && window->has_members &&
                (*rank = fs_member_rank(common, peer)) >= 0 &&
                fs_member_window_id(common, *rank) == id)
                return common;
        }
    }
    return NULL;
}

void fs_exposed_visit(void (*visit)(struct fs_engine_window *window))
{
    for (uint32_t at = 0; at < capacity; at++)
        for (struct fs_engine_window *window = chains[at]; window; window = window->next)
            visit(window);
}
