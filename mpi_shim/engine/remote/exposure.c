/* A key is a slot and, above it, a count of the slot's uses, so that a stale key finds nothing. */
#include "mpi_shim/engine/remote/exposure.h"

#include "mpi_shim/runtime/report.h"

static struct slot {
    struct fs_engine_window *window;
    uint32_t key;
    int next_free;
} * slots;
static int count, capacity, first_free = -1;

bool fs_expose(struct fs_engine_window *window)
{
    if (first_free < 0) {
        if (count == FS_MAX_WINDOWS)
            return false;
        if (count == capacity)
            slots = fs_realloc(slots, capacity += capacity + 16, sizeof *slots);
        slots[count] = (struct slot){.key = count, .next_free = -1};
        first_free = count++;
    }
    struct slot *slot = &slots[first_free];
    first_free = slot->next_free;
    slot->window = window;
    window->own.key = slot->key += FS_MAX_WINDOWS;
    return true;
}

void fs_withdraw(struct fs_engine_window *window)
{
    const int at = (int)(window->own.key % FS_MAX_WINDOWS);
    slots[at].window = NULL;
    slots[at].next_free = first_free;
    first_free = at;
}

struct fs_engine_window *fs_exposed(uint32_t key)
{
    const int at = (int)(key % FS_MAX_WINDOWS);
    return at < count && slots[at].key == key ? slots[at].window : NULL;
}

struct fs_window *fs_exposed_at_peer(int peer, uint32_t key, int *rank)
{
    for (int at = 0; at < count; at++) {
        struct fs_window *window = slots[at].window ? &slots[at].window->common : NULL;
        if (!window || window->memory != FS_DYNAMIC || !window->member)
            continue;
        for (*rank = 0; *rank < window->size; ++*rank)
            if (window->member[*rank].peer == peer && window->member[*rank].key == key)
                return window;
    }
    return NULL;
}

void fs_exposed_visit(void (*visit)(struct fs_engine_window *window))
{
    for (int at = 0; at < count; at++)
        if (slots[at].window)
            visit(slots[at].window);
}
