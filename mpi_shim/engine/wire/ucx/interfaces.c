/* Compares this host's addresses with MPI's settings, and with another host's addresses. */
#include "mpi_shim/engine/wire/ucx/interfaces.h"

#include "mpi_shim/runtime/report.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IPV4_OFFSET = 96 };

static struct in6_addr from_ipv4(struct in_addr address)
{
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xffff), address.s_addr}};
}

static struct in6_addr address_of(const struct sockaddr *address)
{
    return address->sa_family == AF_INET
               ? from_ipv4(((const struct sockaddr_in *)address)->sin_addr)
               : ((const struct sockaddr_in6 *)address)->sin6_addr;
}

static bool has_routable_address(const struct ifaddrs *entry)
{
    if (!entry->ifa_addr ||
        (entry->ifa_addr->sa_family != AF_INET && entry->ifa_addr->sa_family != AF_INET6))
        return false;
    const struct in6_addr address = address_of(entry->ifa_addr);
    return !IN6_IS_ADDR_LINKLOCAL(&address);
}

static bool is_usable(const struct ifaddrs *entry)
{
    const unsigned live = IFF_UP | IFF_RUNNING;
    return (entry->ifa_flags & (live | IFF_LOOPBACK)) == live && has_routable_address(entry);
}

static struct fs_interface describe(const struct ifaddrs *entry)
{
    struct fs_interface interface = {.address = address_of(entry->ifa_addr)};
    snprintf(interface.name, sizeof interface.name, "%.*s", (int)strcspn(entry->ifa_name, ":"),
             entry->ifa_name);
    const struct in6_addr mask = address_of(entry->ifa_netmask);
    const int first = entry->ifa_addr->sa_family == AF_INET ? IPV4_OFFSET / 8 : 0;
    interface.prefix = 8 * first;
    for (int i = first; i < 16; i++)
        interface.prefix += __builtin_popcount(mask.s6_addr[i]);
    return interface;
}

struct fs_interfaces fs_interfaces_find(void)
{
    struct fs_interfaces found = {0};
    struct ifaddrs *all = NULL;
    getifaddrs(&all);
    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next)
        if (is_usable(entry) && found.count < (int)(sizeof found.each / sizeof *found.each))
            found.each[found.count++] = describe(entry);
    freeifaddrs(all);
    return found;
}

/* A route may name the address of any interface as its source, even loopback's. */
struct in6_addr *fs_interfaces_addresses(int *count)
{
    struct in6_addr *found = NULL;
    struct ifaddrs *all = NULL;
    getifaddrs(&all);
    *count = 0;
    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next) {
        if (!has_routable_address(entry))
            continue;
        found = fs_realloc(found, *count + 1, sizeof *found);
        found[(*count)++] = address_of(entry->ifa_addr);
    }
    freeifaddrs(all);
    return found;
}

static bool agree(const struct in6_addr *a, const struct in6_addr *b, long bits)
{
    for (int bit = 0; bit < bits && bit < 128; bit++)
        if ((a->s6_addr[bit / 8] ^ b->s6_addr[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return true;
}

/* A setting lists names, or subnets such as 10.1.0.0/16. */
static bool is_listed(const struct fs_interface *interface, const char *setting)
{
    char word[64], *bits;
    struct in_addr subnet;
    for (int used; sscanf(setting += strspn(setting, ", "), "%63[^, ]%n", word, &used) == 1;
         setting += used) {
        if ((bits = strchr(word, '/')))
            *bits++ = '\0';
        if (!bits || !inet_pton(AF_INET, word, &subnet)) {
            if (strcmp(word, interface->name) == 0)
                return true;
            continue;
        }
        const struct in6_addr address = from_ipv4(subnet);
        if (agree(&interface->address, &address, IPV4_OFFSET + strtol(bits, NULL, 10)))
            return true;
    }
    return false;
}

static bool is_listed_in(const struct fs_interface *interface, const char *variable)
{
    const char *setting = getenv(variable);
    return setting && is_listed(interface, setting);
}

/* How good an interface is. Only the best are used, and never one of the first kind. */
enum merit { UNFIT, ROUTED, SAME_SUBNET, NAMED };

static enum merit merit_of(const struct fs_interface *interface, const struct fs_interfaces *other)
{
    static const char *const settings[] = {"OMPI_MCA_btl_tcp_if_include", "FI_TCP_IFACE",
                                           "FI_SOCKETS_IFACE",
                                           "MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (is_listed_in(interface, settings[i]))
            return NAMED;
    if (is_listed_in(interface, "OMPI_MCA_btl_tcp_if_exclude"))
        return UNFIT;
    enum merit merit = ROUTED;
    for (const struct fs_interface *far = other->each; far < other->each + other->count; far++) {
        if (IN6_ARE_ADDR_EQUAL(&interface->address, &far->address))
            return UNFIT;
        if (agree(&interface->address, &far->address, interface->prefix))
            merit = SAME_SUBNET;
    }
    return merit;
}

void fs_interfaces_choose(const struct fs_interfaces *own, const struct fs_interfaces *other,
                          char *list, size_t capacity)
{
    enum merit best = ROUTED;
    list[0] = '\0';
    for (const struct fs_interface *near = own->each; near < own->each + own->count; near++) {
        const enum merit merit = merit_of(near, other);
        if (merit > best) {
            best = merit;
            list[0] = '\0';
        }
        const size_t used = strlen(list);
        if (merit == best && !is_listed(near, list) && used + IF_NAMESIZE < capacity)
            snprintf(list + used, capacity - used, "%s%s", used ? "," : "", near->name);
    }
}
