/* What a forked child sees of its parent's blocks, and that its stores stay its own. */
#include "tests/memory/support.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* What memory holds at the fork, and what each side stores after it. */
enum { AT_FORK = 1, BY_PARENT, BY_CHILD };
enum { SNAPSHOT = 32 * MIB, SMALL = 5000, LARGE = 3 * SNAPSHOT };

static struct block filled(size_t bytes)
{
    const struct block block = api_allocate(bytes);
    memset(block.mine, AT_FORK, bytes);
    MPI_Barrier(MPI_COMM_WORLD);
    return block;
}

/* As this rank and its neighbour each see it. */
static void expect_and_free(struct block block, size_t bytes, char value)
{
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_TRUE(all_equal(block.mine, bytes, value));
    EXPECT_EQ(api_read(block, (test_rank + 1) % test_ranks), value);
    api_free(block);
}

CASE(parent_and_child_go_separate_ways)
{
    const size_t sizes[] = {1, 100, SMALL, 70, 4096, 3 * MIB + 1};
    struct block blocks[COUNT_OF(sizes)];
    for (int i = 0; i < COUNT_OF(sizes); i++)
        blocks[i] = filled(sizes[i]);
    const struct child child = child_start();
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        EXPECT_TRUE(all_equal(blocks[i].mine, sizes[i], AT_FORK));
        memset(blocks[i].mine, child.pid ? BY_PARENT : BY_CHILD, sizes[i]);
        if (child.pid == 0 && blocks[i].next)
            memset(blocks[i].next, BY_CHILD, sizes[i]);
    }
    if (child.pid == 0)
        _exit(0);
    EXPECT_EQ(child_finish(child), 0);
    for (int i = 0; i < COUNT_OF(sizes); i++)
        expect_and_free(blocks[i], sizes[i], BY_PARENT);
}

/* The small block comes later and higher, and must still be preferred. */
CASE(a_fork_copies_little_and_small_blocks_first)
{
    const struct block large = filled(LARGE), small = filled(SMALL);
    const long before = status_bytes("RssAnon");
    const struct child child = child_start();
    if (child.pid == 0) {
        EXPECT_TRUE(status_bytes("RssAnon") - before < SNAPSHOT + 4 * MIB);
        EXPECT_TRUE(all_equal(small.mine, SMALL, AT_FORK) && all_equal(large.mine, LARGE, AT_FORK));
        memset(large.mine, BY_CHILD, LARGE);
        _exit(!all_equal(large.mine, LARGE, BY_CHILD));
    }
    EXPECT_TRUE(status_bytes("RssAnon") - before < 4 * MIB);
    memset(small.mine, BY_PARENT, SMALL);
    EXPECT_EQ(child_finish(child), 0);
    expect_and_free(large, LARGE, AT_FORK);
    expect_and_free(small, SMALL, BY_PARENT);
}

CASE(untouched_pages_take_none_of_the_snapshot)
{
    enum { BYTES = 512 * MIB };
    const struct block block = api_allocate(BYTES);
    block.mine[BYTES - 1] = AT_FORK;
    const struct child child = child_start();
    if (child.pid == 0)
        _exit(block.mine[BYTES - 1] != AT_FORK);
    block.mine[BYTES - 1] = BY_PARENT;
    EXPECT_EQ(child_finish(child), 0);
    api_free(block);
}

/* Freeing the large block makes the parent return the pages of both. */
CASE(the_snapshot_outlives_the_parents_block)
{
    const struct block small = filled(MIB), large = api_allocate(LARGE);
    const struct child child = child_start();
    if (child.pid == 0)
        _exit(!all_equal(small.mine, MIB, AT_FORK));
    api_free(small);
    api_free(large);
    EXPECT_EQ(child_finish(child), 0);
}

CASE(a_grandchild_has_its_own_memory_too)
{
    const struct block block = filled(SMALL);
    const struct child child = child_start();
    if (child.pid == 0) {
        memset(block.mine, BY_CHILD, SMALL);
        const struct child grandchild = child_start();
        EXPECT_TRUE(all_equal(block.mine, SMALL, BY_CHILD));
        if (grandchild.pid == 0)
            _exit(!memset(block.mine, 0, SMALL));
        _exit(child_finish(grandchild) != 0 || !all_equal(block.mine, SMALL, BY_CHILD));
    }
    EXPECT_EQ(child_finish(child), 0);
    expect_and_free(block, SMALL, AT_FORK);
}

/* The shell is started without fork's handlers. */
CASE(a_command_inherits_no_descriptor)
{
    EXPECT_EQ(system("! ls -l /proc/self/fd/ | grep -q memfd:farside"), 0);
}

/* The limit lets the child have a private copy of its blocks, but not of whole arenas. */
CASE(a_child_can_write_under_a_data_limit)
{
    const struct block block = filled(LARGE);
    struct rlimit before;
    getrlimit(RLIMIT_DATA, &before);
    const rlim_t limit = status_bytes("VmData") + 2 * LARGE;
    EXPECT_EQ(setrlimit(RLIMIT_DATA, &(struct rlimit){limit, before.rlim_max}), 0);
    const struct child child = child_start();
    if (child.pid == 0)
        _exit(!all_equal(memset(block.mine, BY_CHILD, LARGE), LARGE, BY_CHILD));
    setrlimit(RLIMIT_DATA, &before);
    EXPECT_EQ(child_finish(child), 0);
    expect_and_free(block, LARGE, AT_FORK);
}

/* As a program does that closes every descriptor, and then opens files of its own. */
static void replace_the_arenas_descriptor(void)
{
    glob_t found;
    int replaced = 0;
    const int other = open("/dev/zero", O_RDWR);
    EXPECT_EQ(glob("/proc/self/fd/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char name[64] = {0};
        const char *link = found.gl_pathv[i];
        if (readlink(link, name, sizeof name - 1) > 0 && strstr(name, "memfd:farside"))
            replaced += dup2(other, (int)strtol(strrchr(link, '/') + 1, NULL, 10)) >= 0;
    }
    EXPECT_EQ(replaced, 1);
    globfree(&found);
    close(other);
}

enum { FAULTED = 3 };
static void exit_on_fault(int signal)
{
    (void)signal;
    _exit(FAULTED);
}

CASE(without_the_descriptor_a_store_beyond_the_snapshot_faults)
{
    const struct block large = filled(LARGE), small = filled(SMALL);
    replace_the_arenas_descriptor();
    const struct child child = child_start();
    if (child.pid == 0) {
        EXPECT_TRUE(all_equal(small.mine, SMALL, AT_FORK) && all_equal(large.mine, LARGE, AT_FORK));
        memset(small.mine, BY_CHILD, SMALL);
        signal(SIGSEGV, exit_on_fault);
        large.mine[LARGE - 1] = BY_CHILD;
        _exit(0);
    }
    EXPECT_EQ(child_finish(child), W_EXITCODE(FAULTED, 0));
    expect_and_free(large, LARGE, AT_FORK);
    expect_and_free(small, SMALL, AT_FORK);
}
