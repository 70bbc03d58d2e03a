/* Situations that the cache must get right. The last rank owns the data, and cases.py counts the
 * traffic. */
#include "tests/cache/model.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CELLS = 1 << 18, COUNTER = CELLS - 1, FIRST_VALUE = 0x5eed0000 };

static int result[CELLS];

static int owner(void) { return test_ranks - 1; }

static int *open_filled(int first)
{
    int *own = api_open(CELLS);
    for (int i = 0; i < CELLS && test_rank == owner(); i++)
        own[i] = first + i;
    api_barrier(1);
    return own;
}

static void get(int cell, int count)
{
    api_get((struct patch){owner(), count, 1, count, count, &cell}, result, 0);
    api_wait();
}

static void get_and_expect(int cell, int count, int first)
{
    get(cell, count);
    for (int i = 0; i < count; i++)
        EXPECT(result[i] == first + cell + i, "cell %d is %#x", cell + i, result[i]);
}

static void close_array(void)
{
    api_barrier(1);
    api_close();
}

/* The ranks of the first node take turns. */
static void read_again_and_again(void)
{
    open_filled(FIRST_VALUE);
    for (int round = 0; round < 20; round++) {
        if (test_rank == round % (test_ranks / 2))
            get_and_expect(0, CELLS, FIRST_VALUE);
        api_barrier(1);
    }
    close_array();
}

static void read_short_neighbours(void)
{
    open_filled(FIRST_VALUE);
    if (test_setting("TEST_PROMISE", 0))
        api_promise(true);
    for (int cell = 0; cell < CELLS && test_rank < test_ranks / 2; cell += 64)
        get_and_expect(cell, 64, FIRST_VALUE);
    close_array();
}

static void read_one_cell_many_times(void)
{
    open_filled(FIRST_VALUE);
    for (int round = 0; round < 50000 && test_rank == 0; round++)
        get_and_expect(100, 2, FIRST_VALUE);
    close_array();
}

/* Nothing that is read ahead is ever used. */
static void read_one_word_of_each_line(void)
{
    open_filled(FIRST_VALUE);
    for (int round = 0; round < 20; round++) {
        for (int cell = 0; cell < CELLS && test_rank == 0; cell += 4096)
            get_and_expect(cell, 2, FIRST_VALUE);
        api_barrier(1);
    }
    close_array();
}

/* Hashes of so many short rows would take more bytes than the rows do. */
static void read_scattered_cells(void)
{
    int starts[1000];
    for (int row = 0; row < (int)COUNT_OF(starts); row++)
        starts[row] = row * row % 2003 * 100;
    open_filled(FIRST_VALUE);
    for (int round = 0; round < 20 && test_rank == 0; round++) {
        api_get((struct patch){owner(), 1, COUNT_OF(starts), 0, 1, starts}, result, 0);
        api_wait();
        for (int row = 0; row < (int)COUNT_OF(starts); row++)
            EXPECT_EQ(result[row], FIRST_VALUE + starts[row]);
    }
    close_array();
}

static void windows_come_and_go(void)
{
    for (int round = 0; round < 8; round++) {
        open_filled(round);
        get_and_expect(0, CELLS, round);
        get_and_expect(5, 10, round);
        close_array();
    }
}

/* The owner changes a cell that rank 0 has read, and says so through a counter. */
static void change_behind_a_counter(int *own)
{
    if (test_rank == 0) {
        get_and_expect(100, 2, FIRST_VALUE);
        api_fetch_and_add(owner(), COUNTER, 1);
    }
    while (test_rank == owner() && api_fetch_and_add(owner(), COUNTER, 0) == FIRST_VALUE + COUNTER)
        sleep_milliseconds(1);
    if (test_rank == owner()) {
        own[100] = 7;
        api_fetch_and_add(owner(), COUNTER, 1);
    }
}

static void spin_on_a_word(void)
{
    int *own = open_filled(FIRST_VALUE);
    if (test_setting("TEST_WITHDRAW", 0))
        api_promise(false);
    change_behind_a_counter(own);
    while (test_rank == 0 && result[0] != 7) {
        get(100, 2);
        sleep_milliseconds(2);
    }
    close_array();
}

static void read_once_after_a_counter(void)
{
    change_behind_a_counter(open_filled(FIRST_VALUE));
    while (test_rank == 0 && api_fetch_and_add(owner(), COUNTER, 0) != FIRST_VALUE + COUNTER + 2)
        continue;
    if (test_rank == 0)
        get(100, 2);
    api_barrier(1);
    EXPECT(test_rank != 0 || result[0] == 7, "a stale read has passed the barrier");
    close_array();
}

/* Finds the cache's copy of the first cells in Farside's shared memory, at whose end it lies. */
static void damage_the_cache(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512], *end = NULL;
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "memfd:farside"))
            end = (char *)strtoul(strchr(line, '-') + 1, NULL, 16);
    fclose(maps);
    EXPECT(end, "there is no shared memory");
    const long size = test_setting("FARSIDE_CACHE_SIZE", 0);
    int *copy = memmem(end - size, size, result, 64);
    EXPECT(copy, "the cache does not have the cells");
    copy[3] = 0;
}

static void a_line_is_damaged(void)
{
    open_filled(FIRST_VALUE);
    if (test_rank == 0) {
        get_and_expect(0, 4096, FIRST_VALUE);
        damage_the_cache();
        get(0, 4096);
    }
    api_barrier(1);
    EXPECT(test_rank != 0 || result[3] == FIRST_VALUE + 3, "a wrong cell has passed the barrier");
    close_array();
}

static bool is_stopped(int pid)
{
    char path[64], text[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "r");
    EXPECT_TRUE(file && fgets(text, sizeof text, file));
    fclose(file);
    return strstr(text, ") T ");
}

/* Rank 0 announces a fetch and stops. Its mate needs the same lines. */
static void a_mate_is_stopped(void)
{
    int pid = getpid(), cell = 0;
    MPI_Bcast(&pid, 1, MPI_INT, 0, MPI_COMM_WORLD);
    open_filled(FIRST_VALUE);
    if (test_rank == 0) {
        api_get((struct patch){owner(), CELLS, 1, CELLS, CELLS, &cell}, result, 1);
        raise(SIGSTOP);
        api_wait();
        EXPECT_EQ(result[CELLS - 1], FIRST_VALUE + CELLS - 1);
    } else if (test_rank == 1) {
        while (!is_stopped(pid))
            continue;
        get_and_expect(0, CELLS, FIRST_VALUE);
        kill(pid, SIGCONT);
    }
    close_array();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        TEST_CASE(random_program),
        TEST_CASE(read_again_and_again),
        TEST_CASE(read_short_neighbours),
        TEST_CASE(read_one_cell_many_times),
        TEST_CASE(read_one_word_of_each_line),
        TEST_CASE(read_scattered_cells),
        TEST_CASE(windows_come_and_go),
        TEST_CASE(spin_on_a_word),
        TEST_CASE(read_once_after_a_counter),
        TEST_CASE(a_line_is_damaged),
        TEST_CASE(a_mate_is_stopped),
    };
    api_start(test_setting("TEST_THREADS", 1) > 1);
    test_run(cases, COUNT_OF(cases), argc, argv);
    api_finish();
    return 0;
}
