/* Finds UCX's listening sockets among the process's descriptors, and puts filters on them. */
#include "mpi_shim/engine/wire/ucx/ports.h"

#include "mpi_shim/engine/wire/ucx/filter.h"
#include "mpi_shim/runtime/report.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

struct listeners {
    int count;
    struct listener {
        int descriptor;
        in_port_t port;
    } * each;
};

static struct listeners others, own;
static struct in6_addr *hosts;
static size_t host_count;
static bool is_open;
static int ignored_bits; /* as fs_filter_attach returns it */

/* 0 unless the descriptor is a socket that listens for TCP. */
static in_port_t port_of(int descriptor)
{
    int listens = 0;
    struct sockaddr_in6 address = {0}; /* an IPv4 address has its port in the same place */
    getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
    if (listens)
        getsockname(descriptor, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    const bool is_tcp = address.sin6_family == AF_INET || address.sin6_family == AF_INET6;
    return is_tcp ? address.sin6_port : 0;
}

static struct listeners find_listeners(void)
{
    struct listeners found = {0};
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const int descriptor = entry->d_name[0] == '.' ? -1 : (int)strtol(entry->d_name, NULL, 10);
        const in_port_t port = port_of(descriptor);
        if (!port)
            continue;
        found.each = fs_realloc(found.each, found.count + 1, sizeof *found.each);
        found.each[found.count++] = (struct listener){descriptor, port};
    }
    if (folder)
        closedir(folder);
    return found;
}

void fs_ucx_ports_note_others(void) { others = find_listeners(); }

static bool is_new(struct listener listener)
{
    for (int i = 0; i < others.count; i++)
        if (others.each[i].descriptor == listener.descriptor &&
            others.each[i].port == listener.port)
            return false;
    return true;
}

/* A thread of the program's may have begun to listen meanwhile. Its port is not in the address. */
void fs_ucx_ports_find(const void *address, size_t bytes)
{
    const struct listeners all = find_listeners();
    own = (struct listeners){0, all.each};
    for (int i = 0; i < all.count; i++)
        if (is_new(all.each[i]) && memmem(address, bytes, &all.each[i].port, sizeof(in_port_t)))
            own.each[own.count++] = all.each[i];
    fs_ucx_ports_close();
}

void fs_ucx_ports_forget(void)
{
    free(others.each);
    free(own.each);
    free(hosts);
    others = own = (struct listeners){0};
    hosts = NULL;
}

bool fs_ucx_has_ports(void) { return own.count > 0; }

void fs_ucx_ports_set_hosts(struct in6_addr *addresses, size_t count)
{
    host_count = fs_filter_sort(addresses, count);
    hosts = fs_realloc(addresses, host_count + 1, sizeof *hosts);
}

void fs_ucx_ports_open(void)
{
    if (is_open)
        return;
    is_open = true;
    ignored_bits = 0;
    for (int i = 0; i < own.count; i++) {
        const int ignored = fs_filter_attach(own.each[i].descriptor, hosts, host_count);
        if (ignored < 0)
            setsockopt(own.each[i].descriptor, SOL_SOCKET, SO_DETACH_FILTER, &(int){0},
                       sizeof(int));
        if (ignored < 0 || (ignored_bits >= 0 && ignored > ignored_bits))
            ignored_bits = ignored;
    }
}

void fs_ucx_ports_close(void)
{
    is_open = false;
    for (int i = 0; i < own.count; i++)
        fs_filter_attach(own.each[i].descriptor, NULL, 0);
}

void fs_ucx_ports_describe(char *text, size_t capacity)
{
    if (own.count == 0)
        *text = '\0';
    else if (ignored_bits < 0)
        snprintf(text, capacity, "open to anybody, because the kernel refuses a socket filter");
    else if (ignored_bits > 0)
        snprintf(
            text, capacity,
            "open from the first window on, to subnets of 2^%d addresses around the job's hosts",
            ignored_bits);
    else
        snprintf(text, capacity, "open from the first window on, to the job's hosts alone");
}
