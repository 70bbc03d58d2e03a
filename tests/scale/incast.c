/* The real flow control in a simulated job, with a wire of the given sizes in bytes.
 *
 *   incast RANKS BYTES BUFFER EAGER
 *
 * First one rank addresses all the others in turn. Then every rank accumulates BYTES into one slow
 * target at once. It checks the sums, and prints the most that was held at any time. */
#include "mpi_shim/engine/remote/completion.h"
#include "mpi_shim/engine/remote/driver.h"
#include "mpi_shim/engine/remote/send.h"
#include "mpi_shim/engine/remote/stream.h"
#include "mpi_shim/engine/remote/stream_sync.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/settings.h"
#include "tests/harness/harness.h"
#include "tests/scale/mirror_wire.h"

#include <stdio.h>
#include <stdlib.h>

static struct fs_engine_window window;
static int64_t *sums, *ones;
static int words;

static void start_job(int ranks)
{
    static struct fs_arena_header header;
    fs_settings = fs_settings_peek();
    fs_job.size = ranks;
    fs_node = (struct fs_node){.arenas = (char *)&header, .size = 1};
    fs_driver_start(&mirror_wire, FS_PROGRESS_NONE);
    fs_driver_activate(MPI_COMM_NULL);
    sums = test_alloc(words * sizeof *sums);
    ones = test_alloc(words * sizeof *ones);
    for (int i = 0; i < words; i++)
        ones[i] = 1;
    window.common.size = ranks;
    window.own =
        (struct fs_own_part){.base = (intptr_t)sums, .size = words * (int64_t)sizeof *sums};
    fs_stream_expose(&window, NULL);
    window.common.members.column[FS_WINDOW_ID].least = window.own.id;
}

static struct fs_transfer add_ones(int rank, const struct fs_layout *layout)
{
    return (struct fs_transfer){.action = FS_ACCUMULATE,
                                .op = FS_SUM,
                                .element = FS_INT64,
                                .rank = rank,
                                .target = layout,
                                .source_layout = layout,
                                .source = ones};
}

/* The target is slow: between its turns every origin sends what it may. */
static void drain(void)
{
    while (!mirror_is_empty() || !fs_send_is_idle()) {
        mirror.allowance = fs_job.size / 8 + 1;
        fs_progress_poll();
    }
}

/* Signals are what nobody acknowledges unless asked. */
static void address_each_in_turn(int ranks)
{
    struct fs_layout layout;
    struct fs_control *control = aligned_alloc(FS_CACHE_LINE, 4096);
    window.control = memset(control, 0, 4096);
    fs_layout_contiguous(&layout, sizeof *ones);
    int most = 0;
    for (int rank = 0; rank < ranks; rank++) {
        const struct fs_transfer transfer = add_ones(rank, &layout);
        fs_stream_transfer(&window.common, &transfer, FS_BY_BATCHES);
        if (rank % 2)
            fs_stream_signal(&window.common, rank, FS_SIGNAL_COMPLETE);
        else
            fs_stream_flush(rank);
        most = (int)fs_max(most, fs_peers_count());
    }
    fs_stream_flush(FS_ALL_PEERS);
    drain();
    EXPECT_EQ(sums[0], ranks);
    EXPECT_EQ(control->counters[FS_SIGNAL_COMPLETE], ranks / 2);
    printf("most peers with state: %d\n", most);
    sums[0] = 0;
}

/* One origin would wait once its queue is long. Each rank has its own queue, so this goes below
 * that wait. */
static void all_send_at_once(int ranks)
{
    struct fs_layout layout;
    fs_layout_contiguous(&layout, window.own.size);
    mirror.allowance = 0;
    fs_driver_lock();
    for (int rank = 0; rank < ranks; rank++) {
        const struct fs_transfer transfer = add_ones(rank, &layout);
        fs_send_transfer(fs_peer(rank), &window.common, &transfer, fs_stream_last_ticket() + 1,
                         FS_BY_BATCHES, 0);
        fs_peer(rank)->to_send = fs_peer(rank)->issued;
    }
    fs_driver_unlock();
    drain();
    for (int i = 0; i < words; i++)
        EXPECT_EQ(sums[i], ranks);
    printf("most bytes held: %ld\n", (long)mirror.most_held);
    printf("largest batch: %ld\n", (long)mirror.largest_batch);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 5, "usage: incast RANKS BYTES BUFFER EAGER");
    const int ranks = (int)strtol(argv[1], NULL, 10);
    words = (int)(strtol(argv[2], NULL, 10) / sizeof *sums);
    mirror = (struct mirror){{strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10), 0},
                             .allowance = INT64_MAX};
    start_job(ranks);
    address_each_in_turn(ranks);
    all_send_at_once(ranks);
    puts("No Errors");
    return 0;
}
