/* A handle is a target and the low half of a ticket, so it needs no table and any bits are safe to
 * wait on: at worst the wait covers more than it had to. */
#ifndef FARSIDE_ARMCI_HANDLE_H
#define FARSIDE_ARMCI_HANDLE_H

#include "armci/state.h"

enum { FS_HANDLE_TARGET, FS_HANDLE_TICKET };
/* The target word is a world rank plus one, or 0 for none, or one of these. */
#define FS_HANDLE_AGGREGATE 0x80000000U
#define FS_HANDLE_SEVERAL 0x7fffffffU

static inline bool fs_handle_is_aggregate(const armci_hdl_t *handle)
{
    return handle && (handle->opaque[FS_HANDLE_TARGET] & FS_HANDLE_AGGREGATE);
}

static inline void fs_handle_add(armci_hdl_t *handle, int proc, fs_ticket ticket)
{
    if (!handle || ticket == FS_DONE)
        return;
    unsigned *target = &handle->opaque[FS_HANDLE_TARGET];
    const unsigned before = *target & FS_HANDLE_SEVERAL, this = (unsigned)proc + 1;
    *target |= before == 0 || before == this ? this : FS_HANDLE_SEVERAL;
    handle->opaque[FS_HANDLE_TICKET] = (unsigned)ticket;
}

#endif
