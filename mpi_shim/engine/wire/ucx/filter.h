/* Having the kernel keep strangers from a TCP port. It drops their requests to connect, as a
 * firewall would, and needs no privilege for that. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_FILTER_H
#define FARSIDE_ENGINE_WIRE_UCX_FILTER_H

#include <netinet/in.h>
#include <stddef.h>

/* Sorts the addresses, and drops repeats and zeros. Returns how many are left. */
size_t fs_filter_sort(struct in6_addr *addresses, size_t count);

/* From now on the listening socket admits only these addresses, which must be sorted. IPv4's are
 * mapped into IPv6. If they are too many for the kernel, it admits small subnets around them.
 * Returns how many of an address's last bits are then ignored, or -1 if the kernel cannot filter.
 */
int fs_filter_attach(int listener, const struct in6_addr *addresses, size_t count);

#endif
