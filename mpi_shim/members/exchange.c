/* Each collective is MPI's non-blocking one, so that a member serves others while it waits. */
#include "mpi_shim/members/exchange.h"

#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "strided/layout.h"

#include <stdlib.h>

struct fs_exchange fs_exchange_begin(MPI_Comm comm, int window_number)
{
    struct fs_exchange exchange = {.comm = comm,
                                   .awaited = fs_waiting_for(FS_WAIT_CREATION, -1, window_number)};
    PMPI_Comm_rank(comm, &exchange.rank);
    PMPI_Comm_size(comm, &exchange.values.count);
    exchange.is_small = exchange.values.count <= fs_settings.small_window;
    for (int field = 0; field < FS_FIELDS; field++)
        exchange.own[field] = FS_ANY;
    exchange.own[FS_PEER_SHIFT] = fs_job.rank - exchange.rank;
    return exchange;
}

static void *gather(const struct fs_exchange *exchange, const void *own, int bytes)
{
    char *all = fs_calloc(1, (size_t)exchange->values.count * bytes + FS_CELL_PADDING);
    struct fs_collective call = {.comm = exchange->comm};
    fs_debug(WINDOW, "window %d gathers %d bytes from each member", exchange->awaited.window,
             bytes);
    PMPI_Iallgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, exchange->comm, &call.request);
    fs_await_collective(&call, exchange->awaited);
    return all;
}

int64_t *fs_exchange_words(const struct fs_exchange *exchange, int64_t own)
{
    return gather(exchange, &own, sizeof own);
}

/* A field's extremes, in a form that combines by taking maxima. FS_ANY is below all values. */
struct extremes {
    int64_t most, inverted_least;
};

static struct extremes extremes_of(int64_t value)
{
    return (struct extremes){value, value == FS_ANY ? FS_ANY : ~value};
}

static void set_extremes(struct fs_member_values *values, int field, struct extremes extremes)
{
    values->most[field] = extremes.most;
    values->least[field] = extremes.most == FS_ANY ? FS_ANY : ~extremes.inverted_least;
}

static int64_t *new_column(struct fs_member_values *values, int field)
{
    return values->each[field] = fs_realloc(NULL, values->count, sizeof(int64_t));
}

static void gather_everything(struct fs_exchange *exchange)
{
    struct fs_member_values *values = &exchange->values;
    int64_t(*all)[FS_FIELDS] = gather(exchange, exchange->own, sizeof exchange->own);
    for (int field = 0; field < FS_FIELDS; field++) {
        struct extremes found = extremes_of(FS_ANY);
        for (int rank = 0; rank < values->count; rank++) {
            const struct extremes next = extremes_of(all[rank][field]);
            found = (struct extremes){fs_max(found.most, next.most),
                                      fs_max(found.inverted_least, next.inverted_least)};
        }
        set_extremes(values, field, found);
        if (field >= FS_COLUMNS || !fs_values_differ(values, field))
            continue;
        int64_t *each = new_column(values, field);
        for (int rank = 0; rank < values->count; rank++)
            each[rank] = fs_max(all[rank][field], values->least[field]);
    }
    free(all);
}

void fs_exchange_reduce(struct fs_exchange *exchange)
{
    if (exchange->is_small) {
        gather_everything(exchange);
        return;
    }
    struct extremes extremes[FS_FIELDS];
    for (int field = 0; field < FS_FIELDS; field++)
        extremes[field] = extremes_of(exchange->own[field]);
    struct fs_collective call = {.comm = exchange->comm};
    fs_debug(WINDOW, "window %d reduces its members' fields", exchange->awaited.window);
    PMPI_Iallreduce(MPI_IN_PLACE, extremes, 2 * FS_FIELDS, MPI_INT64_T, MPI_MAX, exchange->comm,
                    &call.request);
    fs_await_collective(&call, exchange->awaited);
    for (int field = 0; field < FS_FIELDS; field++)
        set_extremes(&exchange->values, field, extremes[field]);
}

/* Members send cells, as in members.h. */
void fs_exchange_gather(struct fs_exchange *exchange)
{
    struct fs_member_values *values = &exchange->values;
    char own[sizeof exchange->own];
    int bytes = 0;
    for (int field = 0; field < FS_COLUMNS && !exchange->is_small; field++) {
        const int width = fs_cell_width(values, field);
        const int64_t least = values->least[field];
        fs_cell_write(own + bytes, width,
                      (uint64_t)fs_max(exchange->own[field], least) - (uint64_t)least);
        bytes += width;
    }
    if (bytes == 0)
        return;
    char *all = gather(exchange, own, bytes);
    const char *cells = all;
    for (int field = 0; field < FS_COLUMNS; field++) {
        const int width = fs_cell_width(values, field);
        int64_t *each = width ? new_column(values, field) : NULL;
        for (int64_t rank = 0; each && rank < values->count; rank++)
            each[rank] = (int64_t)((uint64_t)values->least[field] +
                                   fs_cell_read(cells + rank * bytes, width));
        cells += width;
    }
    free(all);
}

void fs_exchange_end(struct fs_exchange *exchange)
{
    for (int field = 0; field < FS_COLUMNS; field++)
        free(exchange->values.each[field]);
}
