/* The TCP ports on which UCX's worker listens. UCX acts on what comes from anybody who can connect,
 * so they admit only the job's hosts, and those only while the job needs it. */
#ifndef FARSIDE_ENGINE_WIRE_UCX_PORTS_H
#define FARSIDE_ENGINE_WIRE_UCX_PORTS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>

/* UCX does not tell its sockets, so call the first before creating a worker and the second after,
 * with the worker's address. The ports are then closed. */
void fs_ucx_ports_note_others(void);
void fs_ucx_ports_find(const void *address, size_t bytes);
/* For when the worker is gone. */
void fs_ucx_ports_forget(void);
bool fs_ucx_has_ports(void);

/* Takes over `addresses`, which is from malloc and may have repeats and zeros. */
void fs_ucx_ports_set_hosts(struct in6_addr *addresses, size_t count);
/* Neither affects the connections that have been made. */
void fs_ucx_ports_open(void);
void fs_ucx_ports_close(void);

/* Says whom they admitted when they were last open. Empty if there are none. */
void fs_ucx_ports_describe(char *text, size_t capacity);

#endif
