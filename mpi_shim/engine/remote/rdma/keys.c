/* Each window has a search tree of keys, by peer and range. When the cache is full, the key that
 * has gone unused for longest makes room. */
#include "mpi_shim/engine/remote/rdma/keys.h"

#include "mpi_shim/runtime/report.h"

#include <search.h>
#include <stdlib.h>

static TAILQ_HEAD(, fs_rdma_key) by_age = TAILQ_HEAD_INITIALIZER(by_age);
static int count;

/* Ranges that overlap are equal. */
static int compare(const void *a, const void *b)
{
    const struct fs_rdma_key *left = a, *right = b;
    if (left->peer != right->peer)
        return left->peer->id - right->peer->id;
    return (left->range.start >= right->range.end) - (left->range.end <= right->range.start);
}

static struct fs_rdma_key *overlapping(struct fs_peer *peer, const struct fs_engine_window *window,
                                       struct fs_wire_range range)
{
    struct fs_rdma_key **found =
        tfind(&(struct fs_rdma_key){.peer = peer, .range = range}, &window->keys, compare);
    return found ? *found : NULL;
}

struct fs_rdma_key *fs_keys_find(struct fs_peer *peer, struct fs_engine_window *window,
                                 int64_t offset)
{
    struct fs_rdma_key *key = peer->last_key;
    if (key && key->window == window && key->range.start <= offset && offset < key->range.end)
        return key;
    if (!(key = overlapping(peer, window, (struct fs_wire_range){offset, offset + 1, 0})))
        return NULL;
    TAILQ_REMOVE(&by_age, key, age_link);
    TAILQ_INSERT_TAIL(&by_age, key, age_link);
    return peer->last_key = key;
}

void fs_keys_release(struct fs_rdma_key *key)
{
    if (--key->users > 0)
        return;
    if (key->handle)
        fs_rdma->free_key(key->handle);
    free(key);
}

/* For a key that is out of its tree. */
static void forget(void *element)
{
    struct fs_rdma_key *key = element;
    if (key->peer->last_key == key)
        key->peer->last_key = NULL;
    key->peer->pins--;
    TAILQ_REMOVE(&by_age, key, age_link);
    count--;
    fs_keys_release(key);
}

static void drop(struct fs_rdma_key *key)
{
    tdelete(key, &key->window->keys, compare);
    forget(key);
}

bool fs_keys_take(struct fs_peer *peer, const char *payload, int64_t bytes)
{
    struct fs_engine_window *window = peer->key_wanted_for;
    struct fs_wire_range range;
    const int64_t key_bytes = bytes - (int64_t)sizeof range;
    if (!window || key_bytes < 0 || key_bytes > FS_LARGEST_PACKED_KEY)
        return false;
    memcpy(&range, payload, sizeof range);
    if (range.start >= range.end)
        return false;
    peer->key_wanted_for = NULL;
    /* Revocations travel in the other lane, and may have overtaken this. */
    if (peer->key_revoked)
        return true;

    for (struct fs_rdma_key *old; (old = overlapping(peer, window, range));)
        drop(old);
    if (count == FS_MOST_KEYS)
        drop(TAILQ_FIRST(&by_age));
    struct fs_rdma_key *key = fs_calloc(1, sizeof *key);
    *key = (struct fs_rdma_key){peer, range, window, .users = 1};
    if (key_bytes > 0)
        key->handle = fs_rdma->unpack_key(peer->id, payload + sizeof range, (int)key_bytes);
    fs_tree_add(key, &window->keys, compare);
    TAILQ_INSERT_TAIL(&by_age, key, age_link);
    peer->pins++;
    count++;
    return true;
}

void fs_keys_revoke(struct fs_peer *peer, struct fs_engine_window *window, int64_t offset)
{
    peer->key_revoked |= peer->key_wanted_for == window;
    struct fs_rdma_key *key = offset < INT64_MAX ? fs_keys_find(peer, window, offset) : NULL;
    if (key)
        drop(key);
}

void fs_keys_drop_window(struct fs_engine_window *window)
{
    tdestroy(window->keys, forget);
    window->keys = NULL;
}
