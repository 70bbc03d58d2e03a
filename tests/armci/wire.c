/* Steps that put the wire in an awkward place. MPI is started first, so that it is spared. */
#include "tests/armci/steps.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1024 };

/* TEST_COMMAND prepares the host. The lines that it prints, NAME=VALUE or NAME alone, then change
 * the environment. */
void change_host(void)
{
    connect_everyone();
    FILE *output = popen(getenv("TEST_COMMAND"), "r"); /* NOLINT(cert-env33-c) */
    EXPECT_TRUE(output);
    for (char line[128]; fscanf(output, "%127s", line) == 1;) {
        char *value = strchr(line, '=');
        if (value)
            *value++ = '\0';
        EXPECT_EQ(value ? setenv(line, value, true) : unsetenv(line), 0);
    }
    EXPECT_EQ(pclose(output), 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

void leave_ipc_namespace(void)
{
    connect_everyone();
    EXPECT_EQ(unshare(CLONE_NEWIPC), 0);
}

void shrink_dev_shm(void)
{
    connect_everyone();
    EXPECT_EQ(unshare(CLONE_NEWNS), 0);
    EXPECT_EQ(mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL), 0);
    EXPECT_EQ(mount("shm", "/dev/shm", "tmpfs", 0, "size=4k"), 0);
}

static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGHUP, SIGINT, SIGTERM, SIGUSR1};
static volatile sig_atomic_t caught;

static void catch_signal(int number) { caught = number; }

void set_signal_handlers(void)
{
    for (int i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = catch_signal}, NULL);
}

void signal_handlers_survive(void)
{
    for (int i = 0; i < COUNT_OF(SIGNALS); i++) {
        raise(SIGNALS[i]);
        EXPECT_EQ(caught, SIGNALS[i]);
    }
}

static bool is_mpis[MOST_DESCRIPTORS];

void note_descriptors(void)
{
    connect_everyone();
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        is_mpis[descriptor] = fcntl(descriptor, F_GETFD) >= 0;
}

/* The kernel closes a connection whose keepalive probes get no answer. */
void idle_sockets_are_left_alone(void)
{
    int sockets = 0;
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        int keepalive;
        socklen_t bytes = sizeof keepalive;
        if (is_mpis[descriptor] ||
            getsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &keepalive, &bytes) != 0)
            continue;
        EXPECT_EQ(keepalive, 0);
        sockets++;
    }
    EXPECT_TRUE(sockets > 0);
}

static int count_own_sockets(void)
{
    int count = 0;
    struct stat file;
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        count += !is_mpis[descriptor] && fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode);
    return count;
}

/* For FARSIDE_IDLE_PEERS=1. Rank 0 visits each rank in turn, with a long put and get. It
 * is left with its port and one connection. */
void idle_connections_are_closed(void)
{
    enum { BYTES = 512 * KIB, ROUNDS = 3, MOST_SOCKETS = 2 };
    void **blocks = blocks_new(BYTES);
    char *data = test_alloc(BYTES);
    for (int visit = 0; test_rank == 0 && visit < ROUNDS * test_ranks; visit++) {
        const int target = visit % test_ranks;
        fill_bytes(data, BYTES, visit);
        ARMCI_Put(data, blocks[target], BYTES, target);
        memset(data, 0, BYTES);
        ARMCI_Get(blocks[target], data, BYTES, target);
        expect_filled(data, BYTES, visit);
    }
    for (int tries = 0; test_rank == 0 && count_own_sockets() > MOST_SOCKETS; tries++) {
        EXPECT(tries < 2000, "%d sockets stay open", count_own_sockets());
        sleep_milliseconds(10);
    }
    free(data);
    blocks_free(blocks);
}

/* To rank 0 it looks as if the last rank had died, but the launcher knows nothing of it. */
void hang_up_the_wire(void)
{
    void **blocks = blocks_new(sizeof(long));
    if (test_rank == last_rank()) {
        for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
            if (!is_mpis[descriptor])
                shutdown(descriptor, SHUT_RDWR);
    }
    for (;; sleep_milliseconds(10))
        if (test_rank == 0)
            fetch_and_add(blocks[last_rank()], 1, last_rank());
}

static bool is_stopped(int pid)
{
    char path[32], state = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "r");
    EXPECT_TRUE(file && fscanf(file, "%*d (%*[^)]) %c", &state) == 1);
    fclose(file);
    return state == 'T';
}

/* Only an adapter can serve a process that does not run. Test hosts share their process ids. */
void a_stopped_target_is_reached(void)
{
    enum { BYTES = 8 * MIB };
    const int target = last_rank();
    void **blocks = blocks_new(BYTES);
    char *data = test_alloc(BYTES);
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, target, MPI_COMM_WORLD);
    if (test_rank == 0) {
        ARMCI_Get(blocks[target], data, 1, target);
        EXPECT_EQ(kill(pid, SIGSTOP), 0);
        while (!is_stopped(pid))
            sleep_milliseconds(1);
        for (int bytes = 8; bytes <= BYTES; bytes *= 32) {
            fill_bytes(data, bytes, bytes);
            ARMCI_Put(data, blocks[target], bytes, target);
            ARMCI_Fence(target);
            memset(data, 0, bytes);
            ARMCI_Get(blocks[target], data, bytes, target);
            expect_filled(data, bytes, bytes);
        }
        EXPECT_TRUE(is_stopped(pid) && kill(pid, SIGCONT) == 0);
    }
    ARMCI_Barrier();
    if (test_rank == target)
        expect_filled(blocks[target], BYTES, BYTES);
    free(data);
    blocks_free(blocks);
}

/* Each block takes the place of the last, whose pages have gone back to the system. A key or a
 * registration that outlived its block would lead to those. */
void blocks_in_the_same_place(void)
{
    enum { BYTES = 4 * MIB, ROUNDS = 4 };
    char *data = test_alloc(BYTES);
    for (int round = 0; round < ROUNDS; round++) {
        void **blocks = blocks_new(BYTES);
        ARMCI_Get(blocks[rank_at(1)], data, 1, rank_at(1));
        fill_bytes(data, BYTES, round);
        ARMCI_Put(data, blocks[rank_at(1)], BYTES, rank_at(1));
        ARMCI_Barrier();
        expect_filled(MINE(char, blocks), BYTES, round);
        blocks_free(blocks);
    }
    free(data);
}

/* Windows are registered in pieces of 256 MiB. The rows lie around the end of the first, and each
 * round finds one more key. */
void rows_across_two_pieces(void)
{
    enum { PIECE = 256 * MIB, ROW = 24 * KIB, ROWS = 3, STRIDE = 32 * KIB, ROUNDS = 4 };
    enum { START = PIECE - STRIDE - ROW / 3 };
    const int target = last_rank();
    void **blocks = blocks_new(test_rank == target ? PIECE + MIB : 0);
    char *remote = (char *)blocks[target] + START, *data = test_alloc((size_t)ROWS * ROW);
    int count[] = {ROW, ROWS}, dense = ROW, stride = STRIDE;
    for (int round = 0; round < ROUNDS; round++) {
        for (ptrdiff_t row = 0; row < ROWS; row++)
            fill_bytes(data + row * ROW, ROW, round + (int)row);
        if (test_rank == 0) {
            ARMCI_PutS(data, &dense, remote, &stride, count, 1, target);
            ARMCI_Fence(target);
            memset(data, 0, (size_t)ROWS * ROW);
            ARMCI_GetS(remote, &stride, data, &dense, count, 1, target);
        }
        ARMCI_Barrier();
        for (ptrdiff_t row = 0; row < ROWS; row++)
            expect_filled(test_rank == target ? remote + row * STRIDE : data + row * ROW, ROW,
                          round + (int)row);
        ARMCI_Barrier();
    }
    free(data);
    blocks_free(blocks);
}

/* An adapter may refuse to register such memory, which is then copied. */
void a_long_put_from_read_only_memory(void)
{
    enum { BYTES = 400 * KIB };
    void **blocks = blocks_new(BYTES);
    char *data = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ARMCI_Get(blocks[rank_at(1)], data, 1, rank_at(1));
    fill_bytes(data, BYTES, 7);
    EXPECT_EQ(mprotect(data, BYTES, PROT_READ), 0);
    ARMCI_Put(data, blocks[rank_at(1)], BYTES, rank_at(1));
    ARMCI_Barrier();
    expect_filled(MINE(char, blocks), BYTES, 7);
    munmap(data, BYTES);
    blocks_free(blocks);
}
