/* Decodes replies, and stores their results where each fetch asked for them. */
#include "mpi_shim/engine/remote/fetch.h"

#include "mpi_shim/engine/remote/credit.h"
#include "mpi_shim/engine/remote/exposure.h"
#include "mpi_shim/engine/remote/pending.h"
#include "mpi_shim/engine/remote/rdma/keys.h"
#include "mpi_shim/runtime/report.h"
#include "strided/cursor.h"

#include <stdlib.h>
#include <string.h>

struct fs_fetch {
    STAILQ_ENTRY(fs_fetch) link;
    fs_ticket ticket;
    int64_t left, held;
    struct fs_arrival *arrival;
    enum fs_element element;
    struct fs_cursor cursor;
    struct fs_layout layout;
    fs_offset lists[];
};

void fs_fetch_expect(struct fs_peer *peer, const struct fs_transfer *transfer, fs_ticket ticket,
                     struct fs_arrival *arrival)
{
    const size_t size = sizeof(struct fs_fetch) + fs_layout_list_bytes(transfer->result_layout);
    struct fs_fetch *fetch = fs_realloc(NULL, 1, size);
    fetch->ticket = ticket;
    fetch->left = transfer->target->size;
    fetch->arrival = arrival;
    fs_pending_add(fetch->held = (int64_t)size + (arrival ? arrival->held : 0));
    fetch->element = transfer->element;
    fs_layout_copy(&fetch->layout, transfer->result_layout, fetch->lists);
    fs_cursor_start(&fetch->cursor, transfer->result, &fetch->layout);
    STAILQ_INSERT_TAIL(&peer->fetches, fetch, link);
}

fs_ticket fs_fetch_oldest(const struct fs_peer *peer)
{
    return STAILQ_EMPTY(&peer->fetches) ? FS_LATEST : STAILQ_FIRST(&peer->fetches)->ticket;
}

/* Without `data`, the result's bytes are passed over. */
static bool deliver(struct fs_peer *peer, const char *data, int64_t bytes)
{
    struct fs_fetch *fetch = STAILQ_FIRST(&peer->fetches);
    if (!fetch || bytes == 0 || bytes > fetch->left || bytes % fs_element_size[fetch->element])
        return false;
    fs_cursor_write(&fetch->cursor, fs_strip_flat(data, bytes),
                    fs_kernel_for(fetch->element, data ? FS_REPLACE : FS_NO_OP));
    fetch->left -= bytes;
    if (fetch->arrival)
        fetch->arrival->take(fetch->arrival, data, bytes, fetch->left == 0);
    if (fetch->left == 0) {
        STAILQ_REMOVE_HEAD(&peer->fetches, link);
        fs_pending_add(-fetch->held);
        free(fetch);
    }
    return true;
}

static struct fs_lock_wait *find_lock_wait(const struct fs_peer *peer, uint32_t token)
{
    struct fs_lock_wait *wait = LIST_FIRST(&peer->lock_waits);
    while (wait && wait->token != token)
        wait = LIST_NEXT(wait, link);
    return wait;
}

static bool grant(struct fs_lock_wait *wait, bool late)
{
    if (!wait)
        return false;
    LIST_REMOVE(wait, link);
    wait->state = late ? FS_LOCK_GRANTED_LATE : FS_LOCK_GRANTED;
    return true;
}

static bool note_holders(struct fs_lock_wait *wait, const char *view)
{
    return wait && memcpy(&wait->view, view, sizeof wait->view);
}

/* Origins check the bounds of other windows themselves, so only a dynamic one can fault. */
static bool fault(const struct fs_peer *peer, uint32_t id, int64_t address, bool detached)
{
    int rank;
    struct fs_window *window = fs_exposed_at_peer(peer->id, id, &rank);
    if (window)
        fs_window_set_fault(window, rank, address, detached);
    return window != NULL;
}

static bool take_answer(struct fs_peer *peer, const struct fs_wire_answer *answer,
                        const char *payload)
{
    int64_t address;
    switch (answer->kind) {
    case FS_WIRE_DATA:
        return deliver(peer, payload, answer->value);
    case FS_WIRE_NO_DATA:
        return deliver(peer, NULL, answer->value);
    case FS_WIRE_GRANT:
    case FS_WIRE_LATE_GRANT:
        return grant(find_lock_wait(peer, answer->value), answer->kind == FS_WIRE_LATE_GRANT);
    case FS_WIRE_HOLDERS:
        return note_holders(find_lock_wait(peer, answer->value), payload);
    case FS_WIRE_HELD:
        peer->is_held = answer->value;
        return true;
    case FS_WIRE_FAULT:
    case FS_WIRE_DETACHED:
        memcpy(&address, payload, sizeof address);
        return fault(peer, answer->value, address, answer->kind == FS_WIRE_DETACHED);
    case FS_WIRE_KEY:
        return fs_keys_take(peer, payload, answer->value);
    default:
        return false;
    }
}

bool fs_fetch_take_reply(struct fs_peer *peer, const struct fs_message *message)
{
    struct fs_message rest = *message;
    struct fs_wire_header header;
    if (!fs_wire_take_copy(&rest, &header, sizeof header))
        return false;
    while (fs_message_bytes(&rest) > 0) {
        struct fs_wire_answer answer;
        if (!fs_wire_take_copy(&rest, &answer, sizeof answer))
            return false;
        const char *payload =
            fs_wire_take(&rest, fs_wire_answer_bytes(&answer) - (int64_t)sizeof answer);
        if (!payload || !take_answer(peer, &answer, payload))
            return false;
    }
    fs_credit_acknowledge(peer, header);
    return true;
}
