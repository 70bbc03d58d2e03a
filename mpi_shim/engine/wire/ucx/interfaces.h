/* Choosing the network interfaces for UCX's TCP transport. Left alone it takes them all, even a
 * container bridge that has the same address on every host, and then cannot connect. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_INTERFACES_H
#define FARSIDE_ENGINE_WIRE_UCX_INTERFACES_H

#include <net/if.h>
#include <netinet/in.h>
#include <stddef.h>

/* One address of one interface. An IPv4 address is mapped into IPv6. */
struct fs_interface {
    char name[IF_NAMESIZE];
    struct in6_addr address;
    int prefix; /* its subnet's length, in bits */
};

struct fs_interfaces {
    int count;
    struct fs_interface each[32];
};

/* This host's, apart from loopback and those that are down. */
struct fs_interfaces fs_interfaces_find(void);

/* Every address from which this host could connect to another. The caller frees them. */
struct in6_addr *fs_interfaces_addresses(int *count);

/* Lists, with commas, those of `own` that the MPI library has been told to use. Without such a
 * setting, those that can reach the host that has `other`. */
void fs_interfaces_choose(const struct fs_interfaces *own, const struct fs_interfaces *other,
                          char *list, size_t capacity);

#endif
