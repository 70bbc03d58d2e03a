/* Whom the wire's TCP port admits, and when. Rank 0 connects to rank 1's, and sends nothing. It
 * runs under tests/two-hosts, whose first host gets one more address to stand for a stranger's. */
#include "mpi_shim/lifecycle/mpi_init.h"
#include "mpi_shim/window.h"
#include "tests/harness/harness.h"

#include <arpa/inet.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#define FIRST_HOST "10.77.0.1"
#define STRANGER "10.77.0.9"

enum { MOST_DESCRIPTORS = 1024, BRIEFLY = 150, PATIENTLY = 20000 };

/* The core wraps MPI_Init, and leaves these to whoever links it. */
void fs_before_mpi_init(void) {}
void fs_after_mpi_init(void) {}

/* Finds the IPv4 sockets that have begun to listen since the last call. Returns how many. */
static int find_new_listeners(struct sockaddr_in *last)
{
    static bool is_known[MOST_DESCRIPTORS];
    int count = 0;
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        int listens = 0;
        struct sockaddr_in address = {0};
        getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
        getsockname(descriptor, (struct sockaddr *)&address, &(socklen_t){sizeof address});
        if (!listens || address.sin_family != AF_INET || is_known[descriptor])
            continue;
        is_known[descriptor] = true;
        *last = address;
        count++;
    }
    return count;
}

static bool connects(const char *from, struct sockaddr_in to, int milliseconds)
{
    const int client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    const struct sockaddr_in source = {AF_INET, .sin_addr.s_addr = inet_addr(from)};
    EXPECT_EQ(bind(client, (const struct sockaddr *)&source, sizeof source), 0);
    const bool connected = connect(client, (const struct sockaddr *)&to, sizeof to) == 0 ||
                           poll(&(struct pollfd){client, POLLOUT, 0}, 1, milliseconds) > 0;
    int error = 0;
    getsockopt(client, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    EXPECT_EQ(error, 0);
    close(client);
    return connected;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    test_begin();
    struct sockaddr_in port;
    find_new_listeners(&port);
    const struct fs_runtime *runtime = fs_runtime_open(MPI_COMM_WORLD);
    EXPECT_EQ(find_new_listeners(&port), 1);
    MPI_Bcast(&port, sizeof port, MPI_BYTE, 1, MPI_COMM_WORLD);
    if (test_rank == 0) {
        EXPECT_EQ(system("ip addr add " STRANGER "/24 dev net0"), 0); /* NOLINT(cert-env33-c) */
        EXPECT_TRUE(!connects(FIRST_HOST, port, BRIEFLY));
    }
    MPI_Barrier(MPI_COMM_WORLD);

    const struct fs_window_spec spec = {.memory = FS_ALLOCATED, .size = 64, .unit = 1};
    struct fs_window *window = runtime->backend.create(MPI_COMM_WORLD, &spec);
    if (test_rank == 0) {
        EXPECT_TRUE(connects(FIRST_HOST, port, PATIENTLY));
        EXPECT_TRUE(!connects(STRANGER, port, BRIEFLY));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    runtime->backend.destroy(window);
    runtime->close();
    test_end();
    MPI_Finalize();
    return 0;
}
