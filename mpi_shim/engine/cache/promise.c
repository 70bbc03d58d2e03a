#include "mpi_shim/engine/cache/promise.h"

#include "mpi_shim/engine/cache/checks.h"
#include "mpi_shim/engine/cache/debt.h"
#include "mpi_shim/engine/cache/fill.h"
#include "mpi_shim/engine/remote/driver.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/report.h"

#include <pthread.h>
#include <stdlib.h>

/* Bytes that are read ahead add to the debt, and a round trip that is saved repays two lines. Past
 * the limit, each get that goes without repays a little, so that reading ahead is tried again. */
enum { WORTH_OF_A_HIT = 2 * FS_LINE_BYTES, TRIAL_PAYMENT = 128 };
/* A first sweep over an array may use little of each line, and later ones the rest. So the limit is
 * twice the size of the target's part, within these bounds. */
enum { LOWEST_DEBT_LIMIT = 2 << 20, HIGHEST_DEBT_LIMIT = 32 << 20 };
/* Lines form aligned groups of this many. */
enum { GROUP_LINES = 8 };
enum { WRITTEN_BITS = 1 << 16 };

atomic_bool fs_promise_is_in_use;

/* Guards the rest, and the checks. It comes before the stream lock, and the poller never takes it.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* The oldest stamp that serves this rank, or none just after a synchronisation. It is taken at the
 * next get, so that it also follows a barrier that Farside cannot see, if a fence came before. */
static fs_stamp oldest;
/* A bit for each line that this rank has written to. Lines may share a bit. */
static uint64_t written[WRITTEN_BITS / 64];
static bool any_written;

/* Once the writes have been applied, any line that is fetched later has them. */
static void forget_applied_writes(void)
{
    int unflushed = 0;
    if (any_written)
        free(fs_stream_unflushed(&unflushed));
    if (any_written && unflushed == 0) {
        memset(written, 0, sizeof written);
        any_written = false;
    }
}

void fs_promise_end_interval(void)
{
    pthread_mutex_lock(&lock);
    fs_checks_finish();
    forget_applied_writes();
    oldest = FS_NO_STAMP;
    pthread_mutex_unlock(&lock);
}

/* The checks are answered at any time only by a thread. The bounds of a dynamic window's regions
 * are not known here, so nothing could be read ahead. */
void fs_promise_set(struct fs_window *window, bool promised)
{
    promised &= fs_lines_capacity() > 0 && fs_driver_has_thread() && window->memory != FS_DYNAMIC;
    if (promised == fs_engine_window(window)->is_promised)
        return;
    if (fs_engine_window(window)->has_members)
        fs_stream_flush(FS_ALL_PEERS); /* earlier writes have not been noted */
    fs_promise_is_in_use = true;
    fs_promise_end_interval();
    fs_engine_window(window)->is_promised = promised;
}

void fs_promise_note_write(struct fs_window *window, const struct fs_transfer *write)
{
    const int64_t first = (write->displacement + write->target->low) / FS_LINE_BYTES;
    const int64_t last = (write->displacement + write->target->high - 1) / FS_LINE_BYTES;
    const uint64_t start = fs_line_scramble(fs_line_name_of(window, write->rank, first));
    pthread_mutex_lock(&lock);
    fs_checks_send_for(window);
    for (uint64_t bit = start; bit <= start + fs_min(last - first, WRITTEN_BITS); bit++)
        written[bit % WRITTEN_BITS / 64] |= UINT64_C(1) << bit % 64;
    any_written = true;
    pthread_mutex_unlock(&lock);
}

static bool was_written(struct fs_line_name name)
{
    const uint64_t bit = fs_line_scramble(name) % WRITTEN_BITS;
    return written[bit / 64] >> bit % 64 & 1;
}

static bool no_mate_fetches(void *name)
{
    const int fetcher = fs_lines_fetcher(*(struct fs_line_name *)name);
    return fetcher < 0 || fetcher == fs_node.mate;
}

static bool read_or_await(const struct fs_window *window, struct fs_line_name name,
                          const struct fs_strip *piece, char *packed)
{
    if (fs_lines_read(name, piece, oldest, packed))
        return true;
    if (!no_mate_fetches(&name))
        fs_await(no_mate_fetches, &name, fs_waiting_for(FS_WAIT_GET, name.peer, window->number));
    return fs_lines_read(name, piece, oldest, packed);
}

static void add_miss(struct fs_misses *misses, struct fs_miss miss)
{
    misses->list = fs_grow(misses->list, misses->count, sizeof *misses->list);
    misses->list[misses->count++] = miss;
    misses->bytes += fs_strip_bytes(&miss.piece);
}

/* Packs what the cache has, and lists the rest. False if the get had better go to the owner. */
static bool look_up(struct fs_window *window, const struct fs_transfer *get,
                    struct fs_misses *misses)
{
    struct fs_line_name name = fs_line_name_of(window, get->rank, 0);
    struct fs_cursor target;
    fs_cursor_start(&target, fs_at(NULL, get->displacement), get->target);
    while (target.left > 0) {
        const struct fs_strip piece = fs_first_piece(fs_cursor_peek(&target), 1);
        const int64_t position = get->target->size - target.left;
        name.index = fs_line_index(&piece);
        if (was_written(name))
            return false;
        if (read_or_await(window, name, &piece, misses->packed + position)) {
            fs_checks_add(window, get->rank, &piece, misses->packed + position);
        } else if (get->target->size < FS_LINE_BYTES && fs_lines_fetcher(name) == fs_node.mate) {
            return false; /* one of a burst, whose first is still fetching the line */
        } else {
            add_miss(misses, (struct fs_miss){piece, position});
        }
        fs_cursor_pass(&target, piece.run, piece.count);
    }
    return true;
}

/* A program that comes back to a group with short gets mostly wants all of it. Lines that the node
 * has held before cost only a hash if they have not changed. */
static void add_rest_of_group(const struct fs_window *window, int rank, struct fs_misses *misses)
{
    const int64_t missed = fs_line_index(&misses->list[misses->count - 1].piece);
    const int64_t first = missed - missed % GROUP_LINES;
    const int64_t end =
        fs_min(first + GROUP_LINES, (fs_member_size(window, rank) - 1) / FS_LINE_BYTES + 1);
    struct fs_line_name name = fs_line_name_of(window, rank, first);
    while (name.index < end && !fs_lines_have(name, FS_NO_STAMP))
        name.index++;
    if (name.index == end)
        return;
    for (name.index = first; name.index < end; name.index++)
        if (name.index != missed && !fs_lines_have(name, oldest) && fs_lines_fetcher(name) < 0 &&
            !was_written(name))
            add_miss(misses, (struct fs_miss){.piece = fs_strip_flat(
                                                  fs_at(NULL, name.index * FS_LINE_BYTES), 0)});
}

/* Chooses the lines to fetch. False if the window has too much debt for any. The first get from a
 * line of the group would otherwise have been its miss, so that hit repays nothing. */
static bool plan_read_ahead(struct fs_window *window, const struct fs_transfer *get,
                            struct fs_misses *misses)
{
    fs_debt *debt = &fs_engine_window(window)->read_ahead_debt;
    const int64_t limit =
        fs_clamp(2 * fs_member_size(window, get->rank), LOWEST_DEBT_LIMIT, HIGHEST_DEBT_LIMIT);
    const int64_t wanted = misses->count;
    if (get->target->size < FS_LINE_BYTES && *debt < limit / 2)
        add_rest_of_group(window, get->rank, misses);
    const int64_t cost =
        fs_fill_plan(window, get->rank, misses) + (misses->count - wanted) * WORTH_OF_A_HIT;
    const bool may = *debt + cost <= limit;
    fs_debt_add(debt, may ? cost : -TRIAL_PAYMENT);
    return may;
}

bool fs_promise_get(struct fs_window *window, const struct fs_transfer *get, fs_ticket *ticket)
{
    const int64_t bytes = get->target->size;
    const bool is_staged = !fs_layout_is_contiguous(get->result_layout);
    struct fs_misses misses = {.packed = is_staged
                                             ? fs_realloc(NULL, 1, bytes)
                                             : fs_at(get->result, get->result_layout->offset)};
    pthread_mutex_lock(&lock);
    if (oldest == FS_NO_STAMP) {
        forget_applied_writes();
        oldest = fs_lines_advance_stamp();
    }
    const bool is_served = look_up(window, get, &misses) &&
                           (misses.count == 0 || plan_read_ahead(window, get, &misses));
    pthread_mutex_unlock(&lock);
    if (is_served)
        window->cache.bytes_saved += bytes - misses.bytes;
    if (is_served && misses.count > 0) {
        *ticket = fs_fill(window, get, misses);
        return true;
    }
    if (is_served) {
        window->cache.hits++;
        fs_debt_add(&fs_engine_window(window)->read_ahead_debt, -WORTH_OF_A_HIT);
    }
    if (is_served && is_staged)
        fs_unpack(get->result, get->result_layout, misses.packed, bytes);
    free(is_staged ? misses.packed : NULL);
    free(misses.list);
    *ticket = FS_DONE;
    return is_served;
}
