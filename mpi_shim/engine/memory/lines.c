/* A set-associative table, in which each slot has a sequence lock. tests/spin/lines.pml models it.
 */
#include "mpi_shim/engine/memory/lines.h"

#include "mpi_shim/engine/memory/node_map.h"
#include "mpi_shim/runtime/clock.h"

#include <wchar.h>

enum { WAYS = 8, BLOCK_BYTES = FS_LINE_BYTES / 64, PAGE = 4096 };
static const int64_t ANNOUNCEMENT_LASTS = 5 * FS_MILLISECOND;

struct slot {
    FS_CACHE_ALIGNED atomic_uint version; /* odd while someone changes the slot or its line */
    atomic_int peer;                      /* one more than the name's; 0 for a free slot */
    atomic_uint window_id;
    atomic_int fetcher;
    _Atomic int64_t index;
    _Atomic uint64_t blocks; /* a bit for each block of the line that has been written to */
    _Atomic fs_stamp stamp;
    _Atomic int64_t announced; /* when, or 0 */
};

static struct {
    _Atomic fs_stamp *stamp; /* less one, since the memory starts as zeros */
    struct slot *slots;
    /* Who brought each line in, and for which window. These are apart so that a scan is quick. */
    atomic_uint *users;
    char *lines;
    int64_t sets;
    uint64_t salt;
} cache;

void fs_lines_start(char *memory, int64_t bytes, uint64_t salt)
{
    const int64_t each = FS_LINE_BYTES + sizeof(struct slot) + sizeof *cache.users;
    cache.sets = fs_max(0, bytes - 2 * (int64_t)PAGE) / each / WAYS;
    cache.salt = salt;
    cache.stamp = (void *)memory;
    cache.lines = fs_at(memory, PAGE);
    cache.slots = (void *)fs_at(cache.lines, fs_lines_capacity());
    cache.users = (void *)fs_at(cache.slots, cache.sets * WAYS * (int64_t)sizeof(struct slot));
}

int64_t fs_lines_capacity(void) { return cache.sets * WAYS * FS_LINE_BYTES; }

struct fs_hash fs_line_hash(const void *data, int64_t bytes)
{
    return fs_hash(data, bytes, cache.salt);
}

/* Consecutive lines go to consecutive sets, so that an array which fits never evicts itself. */
uint64_t fs_line_scramble(struct fs_line_name name)
{
    const uint64_t part = (uint64_t)name.peer << 32 | name.window_id;
    return (part * UINT64_C(0x9e3779b97f4a7c15) >> 24) + name.index;
}

fs_stamp fs_lines_stamp(void) { return *cache.stamp + 1; }

fs_stamp fs_lines_advance_stamp(void) { return ++*cache.stamp + 1; }

static int64_t offset_in_line(const struct fs_strip *piece)
{
    return (int64_t)((uintptr_t)piece->rows.at % FS_LINE_BYTES);
}

struct fs_strip fs_first_piece(struct fs_strip strip, int element_size)
{
    if (strip.rows.index || strip.rows.stride < strip.run)
        strip = fs_strip_flat(fs_row(&strip.rows, 0), strip.run);
    const int64_t room = FS_LINE_BYTES - offset_in_line(&strip);
    if (strip.run > room)
        return fs_strip_flat(strip.rows.at, fs_max(element_size, room - room % element_size));
    if (strip.count > 1)
        strip.count = fs_min(strip.count, (room - strip.run) / strip.rows.stride + 1);
    return strip;
}

static int64_t end_in_line(const struct fs_strip *piece)
{
    return offset_in_line(piece) + (piece->count - 1) * piece->rows.stride + piece->run;
}

/* Those from the piece's first byte to its last. */
static uint64_t blocks_of(const struct fs_strip *piece)
{
    return ~UINT64_C(0) << offset_in_line(piece) / BLOCK_BYTES &
           ~UINT64_C(0) >> (63 - (end_in_line(piece) - 1) / BLOCK_BYTES);
}

static struct fs_rows rows_in(const char *line, const struct fs_strip *piece)
{
    return (struct fs_rows){fs_at(line, offset_in_line(piece)), piece->rows.stride, NULL};
}

void fs_piece_pack(const struct fs_strip *piece, const char *line, char *packed)
{
    const struct fs_rows from = rows_in(line, piece);
    fs_kernel_copy()(&(struct fs_rows){packed, piece->run, NULL}, &from, piece->run, piece->count,
                     NULL);
}

static char *line_of(const struct slot *slot)
{
    return cache.lines + (slot - cache.slots) * FS_LINE_BYTES;
}

static bool holds(const struct slot *slot, struct fs_line_name name)
{
    return slot->index == name.index && slot->peer == name.peer + 1 &&
           slot->window_id == name.window_id;
}

static struct slot *set_of(struct fs_line_name name)
{
    return cache.slots + fs_line_scramble(name) % cache.sets * WAYS;
}

static struct slot *find(struct fs_line_name name)
{
    struct slot *set = set_of(name);
    for (struct slot *slot = set; slot < set + WAYS; slot++)
        if (holds(slot, name))
            return slot;
    return NULL;
}

bool fs_lines_have(struct fs_line_name name, fs_stamp oldest)
{
    const struct slot *slot = find(name);
    return slot && slot->stamp >= oldest;
}

bool fs_lines_read(struct fs_line_name name, const struct fs_strip *piece, fs_stamp oldest,
                   char *packed)
{
    const struct slot *slot = find(name);
    if (!slot || end_in_line(piece) > FS_LINE_BYTES)
        return false;
    const unsigned version = slot->version;
    if (version % 2 || !holds(slot, name) || slot->stamp < oldest ||
        (blocks_of(piece) & ~slot->blocks))
        return false;
    fs_piece_pack(piece, line_of(slot), packed);
    atomic_thread_fence(memory_order_acquire);
    return slot->version == version;
}

static bool try_lock(struct slot *slot)
{
    unsigned version = slot->version & ~1U;
    const bool locked = atomic_compare_exchange_strong(&slot->version, &version, version + 1);
    atomic_thread_fence(memory_order_release);
    return locked;
}

static void unlock(struct slot *slot) { slot->version++; }

/* Two windows may get the same number. Dropping one's lines then drops the other's too. */
static unsigned user_number(int window) { return (unsigned)window << 12 ^ (fs_node.mate + 1); }

/* The first free slot keeps the touched memory small. A random victim keeps some hits when a
 * program cycles through more than fits, where evicting the oldest would keep none. */
static struct slot *pick_slot(struct fs_line_name name)
{
    struct slot *set = set_of(name);
    for (struct slot *slot = set; slot < set + WAYS; slot++)
        if (slot->peer == 0)
            return slot;
    return set + (uint64_t)fs_now() * UINT64_C(0x9e3779b97f4a7c15) / (UINT64_MAX / WAYS + 1);
}

/* Returns the line's slot, locked, after making room for it if need be; or null. */
static struct slot *take_slot(struct fs_line_name name, int window)
{
    struct slot *slot = find(name);
    if (!slot)
        slot = pick_slot(name);
    if (!try_lock(slot))
        return NULL;
    if (!holds(slot, name)) {
        slot->peer = name.peer + 1;
        slot->window_id = name.window_id;
        slot->index = name.index;
        slot->blocks = 0;
        slot->stamp = FS_NO_STAMP;
        slot->announced = 0;
        cache.users[slot - cache.slots] = user_number(window);
    }
    return slot;
}

void fs_lines_write(struct fs_line_name name, int window, const struct fs_strip *piece,
                    fs_stamp stamp, const char *packed)
{
    struct slot *slot = take_slot(name, window);
    if (!slot)
        return;
    if (stamp == FS_NO_STAMP || stamp >= slot->stamp) {
        const struct fs_rows to = rows_in(line_of(slot), piece);
        fs_kernel_copy()(&to, &(struct fs_rows){(char *)packed, piece->run, NULL}, piece->run,
                         piece->count, NULL);
        slot->blocks |= blocks_of(piece);
        slot->stamp = stamp;
    }
    if (stamp != FS_NO_STAMP)
        slot->announced = 0;
    unlock(slot);
}

void fs_lines_announce(struct fs_line_name name, int window)
{
    struct slot *slot = take_slot(name, window);
    if (!slot)
        return;
    slot->fetcher = fs_node.mate;
    slot->announced = fs_now();
    unlock(slot);
}

int fs_lines_fetcher(struct fs_line_name name)
{
    const struct slot *slot = find(name);
    const int64_t announced = slot ? slot->announced : 0;
    return announced && (uint64_t)(fs_now() - announced) < (uint64_t)ANNOUNCEMENT_LASTS
               ? slot->fetcher
               : -1;
}

void fs_lines_drop(int window)
{
    const unsigned user = user_number(window);
    _Static_assert(sizeof(wchar_t) == sizeof user, "wmemchr is the C library's search for a word");
    const wchar_t *users = (const wchar_t *)cache.users, *end = users + cache.sets * WAYS;
    for (const wchar_t *at = users; (at = wmemchr(at, (wchar_t)user, end - at)); at++) {
        struct slot *slot = &cache.slots[at - users];
        if (try_lock(slot)) {
            slot->peer = 0;
            cache.users[at - users] = 0;
            unlock(slot);
        }
    }
}
