/* The parts of the UCX wire that can do without UCX: its inbox, its choice of interfaces, and the
 * filter for its ports. */
#include "config.h"
#include "tests/unit/unit.h"

#ifdef FS_UCX_FOLDER

#include "mpi_shim/engine/wire/ucx/filter.h"
#include "mpi_shim/engine/wire/ucx/inbox.h"
#include "mpi_shim/engine/wire/ucx/interfaces.h"
#include "mpi_shim/runtime/job.h"

#include <arpa/inet.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { PEERS = 3, STRANGER = 2, MESSAGES = 50 };

static ucp_am_recv_callback_t arrive;
static int next[PEERS][FS_LANES], delivered;
static bool fussy;

static ucs_status_t take_handler(ucp_worker_h worker, const ucp_am_handler_param_t *parameters)
{
    (void)worker;
    arrive = parameters->cb;
    return UCS_OK;
}

static bool deliver(enum fs_lane lane, int peer, const struct fs_message *message)
{
    int number;
    VERIFY_TRUE(fs_message_bytes(message) == sizeof number);
    if (fussy && one_in(3))
        return false;
    fs_message_copy(message, (char *)&number);
    VERIFY(number == next[peer][lane], "message %d came for %d", number, next[peer][lane]);
    next[peer][lane]++;
    delivered++;
    return true;
}

/* Sequence numbers start just short of wrapping round. */
static const uint32_t FIRST = UINT32_MAX - MESSAGES / 2;

static void open_inbox(void)
{
    fs_job.size = PEERS;
    fs_job.cookie = 0x1234;
    ucx.ucp_worker_set_am_recv_handler = take_handler;
    fs_ucx_connections_start(FS_SHARED_MEMORY);
    for (int peer = 0; peer < STRANGER; peer++) {
        fs_ucx_add_address(peer, &peer, sizeof peer);
        struct fs_ucx_connection *connection = fs_ucx_connection(peer);
        connection->endpoint = (ucp_ep_h)connection;
        for (int lane = 0; lane < FS_LANES; lane++)
            connection->lanes[lane].taken = FIRST;
    }
    fs_ucx_inbox_open(deliver);
    memset(next, 0, sizeof next);
    delivered = 0;
}

static void close_inbox(void)
{
    fs_ucx_inbox_close();
    fs_ucx_connections_stop();
}

static void receive(struct fs_ucx_envelope envelope, size_t envelope_bytes)
{
    int number = (int)(envelope.sequence - FIRST);
    arrive(NULL, &envelope, envelope_bytes, &number, sizeof number, &(ucp_am_recv_param_t){0});
}

START_TEST(each_lane_is_delivered_in_order)
{
    enum { COUNT = STRANGER * FS_LANES * MESSAGES };
    fussy = true;
    FOR_ROUNDS(200) {
        open_inbox();
        struct fs_ucx_envelope all[COUNT];
        for (int i = 0; i < COUNT; i++) {
            const int other = between(one_in(4) ? 0 : i, i);
            all[i] = all[other];
            all[other] =
                (struct fs_ucx_envelope){fs_job.cookie, i % STRANGER, i / STRANGER % FS_LANES,
                                         FIRST + i / STRANGER / FS_LANES};
        }
        for (int i = 0; i < COUNT; i++) {
            receive(all[i], sizeof *all);
            if (one_in(5))
                fs_ucx_inbox_offer();
        }
        while (fs_ucx_inbox_is_busy())
            fs_ucx_inbox_offer();
        VERIFY_TRUE(delivered == COUNT);
        close_inbox();
    }
}
END_TEST

START_TEST(what_is_not_the_jobs_is_dropped)
{
    fussy = false;
    open_inbox();
    const struct fs_ucx_envelope good = {fs_job.cookie, 1, FS_BATCHES, FIRST};
    receive((struct fs_ucx_envelope){fs_job.cookie + 1, 1, FS_BATCHES, FIRST}, sizeof good);
    receive((struct fs_ucx_envelope){fs_job.cookie, PEERS, FS_BATCHES, FIRST}, sizeof good);
    receive((struct fs_ucx_envelope){fs_job.cookie, STRANGER, FS_BATCHES, 0}, sizeof good);
    receive(good, sizeof good - 1);
    ck_assert(delivered == 0 && !fs_ucx_inbox_is_busy());
    receive(good, sizeof good);
    ck_assert_int_eq(delivered, 1);
    close_inbox();
}
END_TEST

/* From words such as "eth0=10.0.0.1/24". */
static struct fs_interfaces host_with(const char *words)
{
    struct fs_interfaces host = {0};
    char address[64] = "::ffff:", bits[4];
    for (int used; sscanf(words, " %15[^=]=%40[^/]/%3s%n", host.each[host.count].name,
                          address + strlen("::ffff:"), bits, &used) == 3;
         words += used) {
        struct fs_interface *added = &host.each[host.count++];
        ck_assert(inet_pton(AF_INET6, address, &added->address));
        added->prefix = 96 + (int)strtol(bits, NULL, 10);
    }
    return host;
}

#define OWN "docker0=172.17.0.1/16 eth0=10.0.0.1/24 ib0=10.1.0.1/16"
#define OTHER "docker0=172.17.0.1/16 eth0=10.0.0.2/24 ib0=10.1.7.2/16"

static const struct {
    const char *own, *other, *variable, *value, *chosen;
} networks[] = {
    {OWN, OTHER, "TEST_NOTHING", "", "eth0,ib0"},
    {OWN, "docker0=172.17.0.1/16 eth0=10.0.0.2/24", "TEST_NOTHING", "", "eth0"},
    {"docker0=172.17.0.1/16 eth0=10.0.0.1/24", "docker0=172.17.0.1/16 eth0=10.9.0.1/24",
     "TEST_NOTHING", "", "eth0"},
    {"eth0=10.0.0.1/24 eth0=10.0.0.7/24", OTHER, "TEST_NOTHING", "", "eth0"},
    {OWN, OTHER, "FI_TCP_IFACE", "ib0", "ib0"},
    {OWN, OTHER, "FI_TCP_IFACE", "absent0", "eth0,ib0"},
    {OWN, OTHER, "OMPI_MCA_btl_tcp_if_include", "lo, 10.1.0.0/16", "ib0"},
    {OWN, OTHER, "OMPI_MCA_btl_tcp_if_exclude", "lo,ib0", "eth0"},
};

START_TEST(interfaces_that_join_the_hosts_are_chosen)
{
    const struct fs_interfaces own = host_with(networks[_i].own);
    const struct fs_interfaces other = host_with(networks[_i].other);
    char list[64];
    setenv(networks[_i].variable, networks[_i].value, true);
    fs_interfaces_choose(&own, &other, list, sizeof list);
    unsetenv(networks[_i].variable);
    ck_assert_str_eq(list, networks[_i].chosen);
}
END_TEST

/* A socket of this test's own, on a loopback address. */
static int bound_to(const char *text)
{
    struct sockaddr_in ipv4 = {.sin_family = AF_INET};
    struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
    const bool is_ipv4 = inet_pton(AF_INET, text, &ipv4.sin_addr);
    const int made = socket(is_ipv4 ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK, 0);
    const int status = is_ipv4 ? bind(made, (struct sockaddr *)&ipv4, sizeof ipv4)
                               : bind(made, (struct sockaddr *)&ipv6, sizeof ipv6);
    return status == 0 ? made : -1;
}

static bool admits(int listener, const char *source, int milliseconds)
{
    struct sockaddr_in6 address;
    socklen_t bytes = sizeof address;
    getsockname(listener, (struct sockaddr *)&address, &bytes);
    const int client = bound_to(source);
    const bool connected = connect(client, (struct sockaddr *)&address, bytes) == 0 ||
                           poll(&(struct pollfd){client, POLLOUT, 0}, 1, milliseconds) > 0;
    close(client);
    return connected;
}

/* The hosts are `count` addresses, two apart. */
static const struct {
    const char *first_host, *source;
    int count;
    bool is_exact, is_admitted;
} filters[] = {
    {"::ffff:127.1.0.0", "127.1.0.198", 100, true, true},
    {"::ffff:127.1.0.0", "127.1.0.197", 100, true, false},
    {"::ffff:127.1.0.0", "127.1.78.30", 10000, false, true},
    {"::ffff:127.1.0.0", "127.1.80.0", 10000, false, false},
    {"::1", "127.0.0.1", 1, true, false},
    {"::1", "::1", 100, true, true},
    {"::3", "::1", 100, true, false},
    {"1::1", "::1", 1, true, false},
    {"::1:0:1", "::1", 10000, false, false},
};

START_TEST(a_filter_admits_only_the_hosts)
{
    const int count = filters[_i].count;
    const int listener = bound_to(strchr(filters[_i].source, ':') ? "::1" : "127.0.0.1");
    if (listener < 0 && strchr(filters[_i].source, ':'))
        return; /* this machine has no IPv6 */
    ck_assert(listen(listener, 1) == 0);
    struct in6_addr *hosts = calloc(2 * count + 1, sizeof *hosts);
    for (int i = 0; i < 2 * count; i++) {
        inet_pton(AF_INET6, filters[_i].first_host, &hosts[i]);
        hosts[i].s6_addr32[3] = htonl(ntohl(hosts[i].s6_addr32[3]) + 2 * (i % count));
    }
    ck_assert_int_eq(fs_filter_sort(hosts, 2 * count + 1), count);
    const int ignored_bits = fs_filter_attach(listener, hosts, count);
    ck_assert(filters[_i].is_exact ? ignored_bits == 0 : ignored_bits > 0);
    const bool expected = filters[_i].is_admitted;
    ck_assert(admits(listener, filters[_i].source, expected ? 2000 : 20) == expected);
    free(hosts);
    close(listener);
}
END_TEST

void add_ucx_wire(TCase *tests)
{
    tcase_add_test(tests, each_lane_is_delivered_in_order);
    tcase_add_test(tests, what_is_not_the_jobs_is_dropped);
    tcase_add_loop_test(tests, interfaces_that_join_the_hosts_are_chosen, 0, COUNT_OF(networks));
    tcase_add_loop_test(tests, a_filter_admits_only_the_hosts, 0, COUNT_OF(filters));
}

#endif
