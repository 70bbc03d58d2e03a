/* Keeps each window's registrations in a search tree, by their first byte. */
#include "mpi_shim/engine/remote/rdma/registry.h"

#include "mpi_shim/engine/memory/regions.h"
#include "mpi_shim/engine/remote/reply.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/layout.h"

#include <search.h>
#include <stdlib.h>

/* Registering makes every page resident, and the target serves nobody meanwhile. Smaller pieces
 * would crowd the origins' caches of keys. */
static const int64_t PIECE_BYTES = 256 << 20;

static int compare(const void *a, const void *b)
{
    return fs_order(*(const int64_t *)a, *(const int64_t *)b);
}

static struct fs_registration *find(const struct fs_engine_window *window, int64_t start)
{
    struct fs_registration **found = tfind(&start, &window->registrations, compare);
    return found ? *found : NULL;
}

static struct fs_registration *add(struct fs_engine_window *window, struct fs_wire_range range)
{
    struct fs_registration *added = fs_calloc(1, sizeof *added);
    added->start = range.start;
    added->end = range.end;
    added->is_pinned = fs_rdma->pin(fs_at((void *)window->own.base, range.start),
                                    range.end - range.start, &added->pinned);
    fs_tree_add(added, &window->registrations, compare);
    return added;
}

static void add_holder(struct fs_registration *registration, struct fs_holder holder)
{
    const int count = registration->holder_count;
    for (int i = 0; i < count; i++)
        if (registration->holders[i].peer == holder.peer)
            return;
    registration->holders = fs_grow(registration->holders, count, sizeof *registration->holders);
    registration->holders[registration->holder_count++] = holder;
}

/* Sets the range to which the answer applies. Revoking a region's key waits for its holders, so
 * those must have a thread. */
static struct fs_registration *register_for(struct fs_engine_window *window, int64_t offset,
                                            struct fs_wire_range *range)
{
    const bool dynamic = window->common.memory == FS_DYNAMIC;
    const int64_t piece = offset / PIECE_BYTES * PIECE_BYTES;
    *range = dynamic ? (struct fs_wire_range){0, INT64_MAX, window->own.base}
                     : (struct fs_wire_range){piece, fs_min(piece + PIECE_BYTES, window->own.size),
                                              window->own.base};
    if (!fs_rdma || (dynamic && fs_settings.progress == FS_PROGRESS_NONE))
        return NULL;
    if (dynamic && !fs_regions_find(window->control, offset, &range->start, &range->end)) {
        *range = (struct fs_wire_range){offset, offset + 1, 0};
        return NULL;
    }
    struct fs_registration *known = find(window, range->start);
    /* One of another size is that of a region which a thread is still detaching. */
    if (known && known->end != range->end)
        return NULL;
    return known ? known : add(window, *range);
}

bool fs_registry_answer(struct fs_peer *peer, struct fs_engine_window *window,
                        const struct fs_wire_record *request)
{
    const bool dynamic = window->common.memory == FS_DYNAMIC;
    if (request->offset < 0 || request->offset >= (dynamic ? INT64_MAX : window->own.size))
        return false;
    struct fs_wire_range range;
    struct fs_registration *registration = register_for(window, request->offset, &range);
    const int key_bytes =
        registration && registration->is_pinned ? registration->pinned.key_bytes : 0;
    char *payload = fs_reply_add(peer, FS_WIRE_KEY, sizeof range + key_bytes);
    memcpy(payload, &range, sizeof range);
    if (key_bytes)
        memcpy(payload + sizeof range, registration->pinned.key, key_bytes);
    if (key_bytes && dynamic)
        add_holder(registration, (struct fs_holder){peer->id, request->run});
    return true;
}

struct fs_registration *fs_registry_withdraw(struct fs_engine_window *window, int64_t start)
{
    struct fs_registration *registration = find(window, start);
    if (registration)
        tdelete(registration, &window->registrations, compare);
    return registration;
}

void fs_registry_free(struct fs_registration *registration)
{
    if (registration->is_pinned)
        fs_rdma->unpin(&registration->pinned);
    free(registration->holders);
    free(registration);
}

static void free_element(void *registration) { fs_registry_free(registration); }

void fs_registry_drop_window(struct fs_engine_window *window)
{
    tdestroy(window->registrations, free_element);
    window->registrations = NULL;
}
