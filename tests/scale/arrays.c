/* One rank of a simulated job, with the real tables of members and ARMCI's real directory.
 *
 *   arrays RANKS ARRAYS equal|blocks|irregular [scattered]
 *
 * It enters the arrays, checks the first and last byte of many parts and the bytes beside them, and
 * prints what the arrays cost this rank and how long a look-up takes. With `scattered` every part
 * is at an address of its own, as on the native back end. The collectives are not simulated. */
#include "armci/directory.h"
#include "mpi_shim/engine/memory/engine_window.h"
#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/settings.h"
#include "tests/harness/harness.h"
#include "tests/scale/distribution.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { MATES = 128, PART_BYTES = 1 << 20, STEP = 4 << 20, PROBES = 1 << 18, TIMINGS = 9 };
static const int64_t FIRST_ARENA = INT64_C(1) << 45, SPAN = INT64_C(1) << 38;

struct probe {
    int proc, array;
    uint64_t base, size, address;
};

static int ranks, array_count;
static struct fs_listing **arrays;
static struct probe *probes; /* by array */
static int probes_each;
static int64_t table_bytes;
static uint64_t state;

static char *mapping(const struct fs_window *window, int rank)
{
    return (char *)fs_member_base(window, rank);
}

static void start_job(void)
{
    static struct fs_runtime runtime = {.backend.mapping = mapping};
    struct fs_home *homes = test_alloc(ranks * sizeof *homes);
    int *peers = test_alloc(ranks * sizeof *peers);
    for (int peer = 0; peer < ranks; peer++) {
        homes[peer] = (struct fs_home){FIRST_ARENA + peer % MATES * SPAN, peer < MATES ? peer : -1};
        peers[peer] = peer;
    }
    runtime.homes = homes;
    fs_settings = fs_settings_peek();
    fs_armci = (struct fs_armci){.size = ranks, .peer_of = peers, .runtime = &runtime};
    fs_armci.world = fs_group_new(peers, ranks);
    fs_directory_start();
}

static void set_field(struct fs_member_values *values, enum fs_field field, int64_t *each)
{
    values->each[field] = each;
    values->least[field] = values->most[field] = each[0];
    for (int rank = 1; rank < ranks; rank++) {
        values->least[field] = fs_min(values->least[field], each[rank]);
        values->most[field] = fs_max(values->most[field], each[rank]);
    }
}

static void add_array(int array, int64_t *sizes, int64_t *places, bool scattered)
{
    const bool is_small = ranks <= fs_settings.small_window;
    for (int rank = 0; rank < ranks; rank++)
        places[rank] =
            (array + 1L) * STEP + (scattered ? 64L * test_between(&state, 0, 1 << 14) : 0);
    struct fs_member_values values = {.count = ranks};
    set_field(&values, FS_SIZE, sizes);
    set_field(&values, FS_PLACE, places);

    struct fs_engine_window *window = test_alloc(sizeof *window);
    window->common = (struct fs_window){.size = ranks, .homes = fs_armci.runtime->homes};
    const int64_t bytes = fs_members_plan(&window->common.members, &values, !is_small);
    if (bytes > 0)
        fs_members_set_table(&window->common.members, &values, window->table = test_alloc(bytes),
                             true);
    table_bytes += is_small ? 0 : (int64_t)malloc_usable_size(window->table);
    if (!is_small && !scattered) {
        window->common.symmetric_place = places[0];
        window->common.symmetric_size = values.most[FS_SIZE];
    }
    window->common.owner = arrays[array] = test_alloc(sizeof **arrays);
    *arrays[array] = (struct fs_listing){.window = &window->common, .group = fs_armci.world};
    fs_directory_add(arrays[array]);

    for (int i = 0; i < probes_each; i++) {
        int proc = test_between(&state, 0, ranks - 1);
        while (sizes[proc] == 0)
            proc--;
        const uint64_t base = fs_armci.runtime->homes[proc].arena + places[proc];
        const uint64_t offset = 8L * test_between(&state, 0, (int)(sizes[proc] / 8 - 1));
        probes[array * probes_each + i] =
            (struct probe){proc, array, base, sizes[proc], base + offset};
    }
    for (int rank = 0; rank < ranks && array < 6; rank++)
        EXPECT_EQ(fs_member_size(&window->common, rank), sizes[rank]);
}

static void verify(const struct probe *probe, bool is_live)
{
    const struct fs_window *window = is_live ? arrays[probe->array]->window : NULL;
    const struct fs_block block = *fs_directory_find(probe->proc, probe->base);
    EXPECT_TRUE(block.window == window);
    EXPECT_TRUE(fs_directory_find(probe->proc, probe->base + probe->size - 1)->window == window);
    EXPECT_TRUE(!fs_directory_find(probe->proc, probe->base + probe->size)->window);
    EXPECT_TRUE(!fs_directory_find(probe->proc, probe->base - 1)->window);
    EXPECT_TRUE(!is_live || (block.base == probe->base && block.size == probe->size &&
                             block.rank == probe->proc && !block.map == (probe->proc >= MATES)));
}

static int64_t cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * FS_SECOND + now.tv_nsec;
}

/* The least time of a look-up, in nanoseconds. Consecutive ones are in one array, or in any. */
static double time_lookups(int count, bool shuffled)
{
    struct lookup {
        int proc;
        uint64_t address;
    } *lookups = test_alloc(count * sizeof *lookups);
    for (int i = 0; i < count; i++) {
        const struct probe *probe = &probes[shuffled ? test_between(&state, 0, count - 1) : i];
        lookups[i] = (struct lookup){probe->proc, probe->address};
    }
    int64_t least = INT64_MAX;
    for (int timing = 0; timing < TIMINGS; timing++) {
        const int64_t start = cpu_time();
        for (int i = 0; i < count; i++)
            if (fs_block_of("", lookups[i].proc, lookups[i].address, 8).rank != lookups[i].proc)
                test_fail(__FILE__, __LINE__, "a look-up found another rank's part");
        least = fs_min(least, cpu_time() - start);
    }
    free(lookups);
    return (double)least / count;
}

static int64_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv)
{
    EXPECT(argc >= 4, "usage: arrays RANKS ARRAYS DISTRIBUTION [scattered]");
    ranks = (int)strtol(argv[1], NULL, 10);
    array_count = (int)strtol(argv[2], NULL, 10);
    const bool scattered = argc > 4;
    const enum distribution distribution = distribution_named(argv[3]);
    probes_each = (scattered ? PROBES / 64 : PROBES) / array_count;
    const int count = probes_each * array_count;
    probes = test_alloc(count * sizeof *probes);
    arrays = test_alloc(array_count * sizeof(struct fs_listing *));
    int64_t *sizes = test_alloc(2L * ranks * sizeof *sizes);

    const int64_t before = heap_bytes();
    start_job();
    const int64_t job_bytes = heap_bytes() - before;
    for (int array = 0; array < array_count; array++) {
        distribute(distribution, array, PART_BYTES, ranks, sizes);
        add_array(array, sizes, sizes + ranks, scattered);
    }
    for (int i = 0; i < count; i++)
        verify(&probes[i], true);
    const int64_t own_bytes = heap_bytes() - before - job_bytes - table_bytes;
    printf("bytes for the job: %ld\n", (long)job_bytes);
    printf("bytes for the arrays: %ld\n", (long)(own_bytes + table_bytes / fs_min(ranks, MATES)));
    printf("bytes on a node for each member: %.2f\n", (double)table_bytes / ranks / array_count);
    printf("ns within an array: %.1f\n", time_lookups(count, false));
    printf("ns among all arrays: %.1f\n", time_lookups(count, true));

    for (int array = 0; array < array_count; array += 2)
        fs_directory_remove(arrays[array]);
    for (int i = 0; i < count; i++)
        verify(&probes[i], probes[i].array % 2);
    free(sizes);
    puts("No Errors");
    return 0;
}
