/* Keeps the data that such gets bring, and the account of what they cost and save. */
#include "mpi_shim/engine/cache/revalidate.h"

#include "mpi_shim/engine/cache/debt.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

/* A byte that was sent after all adds one to the debt, and one that was saved repays this many.
 * One part in TRIAL_SHARE of the gets goes on trying once the debt is too large. */
enum { WORTH_OF_A_SAVED_BYTE = 4, TRIAL_SHARE = 256 };

/* Of all windows together. A program that reads each of many windows once shows only here. */
static fs_debt total_debt;

/* Before a window can be read again, it has to be read once. */
static int64_t debt_limit(const struct fs_window *window)
{
    const int64_t bytes = fs_max(fs_member_size(window, window->rank),
                                 fs_member_size(window, (window->rank + 1) % window->size));
    if (window->memory == FS_DYNAMIC || bytes == 0 || bytes > fs_lines_capacity() / window->size)
        return fs_lines_capacity();
    return bytes * window->size;
}

bool fs_revalidation_pays(struct fs_window *window, int64_t bytes)
{
    fs_debt *debt = &fs_engine_window(window)->revalidation_debt;
    if (*debt < debt_limit(window) &&
        (total_debt < fs_lines_capacity() || fs_engine_window(window)->has_saved))
        return true;
    fs_debt_add(debt, -bytes / TRIAL_SHARE);
    fs_debt_add(&total_debt, -bytes / TRIAL_SHARE);
    return false;
}

struct revalidation {
    struct fs_arrival arrival;
    struct fs_window *window;
    struct fs_line_name name;
    struct fs_cursor target;
    struct fs_layout layout;
    fs_offset lists[];
};

static void take(struct fs_arrival *arrival, const char *data, int64_t bytes, bool is_last)
{
    struct revalidation *get = (struct revalidation *)arrival;
    const int64_t cost = data ? bytes : -bytes * WORTH_OF_A_SAVED_BYTE;
    fs_debt_add(&fs_engine_window(get->window)->revalidation_debt, cost);
    fs_debt_add(&total_debt, cost);
    if (!data) {
        get->window->cache.bytes_saved += bytes;
        fs_engine_window(get->window)->has_saved = true;
    }
    for (int64_t done = 0; done < bytes;) {
        struct fs_strip piece = fs_first_piece(fs_cursor_peek(&get->target), 1);
        fs_strip_limit(&piece, bytes - done);
        get->name.index = fs_line_index(&piece);
        if (data)
            fs_lines_write(get->name, get->window->number, &piece, FS_NO_STAMP, data + done);
        fs_cursor_pass(&get->target, piece.run, piece.count);
        done += fs_strip_bytes(&piece);
    }
    if (is_last)
        free(get);
}

fs_ticket fs_revalidate(struct fs_window *window, const struct fs_transfer *transfer)
{
    const size_t size = sizeof(struct revalidation) + fs_layout_list_bytes(transfer->target);
    struct revalidation *get = fs_realloc(NULL, 1, size);
    get->arrival = (struct fs_arrival){take, (int64_t)size};
    get->window = window;
    get->name = fs_line_name_of(window, transfer->rank, 0);
    fs_layout_copy(&get->layout, transfer->target, get->lists);
    fs_cursor_start(&get->target, fs_at(NULL, transfer->displacement), &get->layout);
    fs_engine_window(window)->has_lines = true;
    return fs_stream_guess(window, transfer, &get->arrival);
}
