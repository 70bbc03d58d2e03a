/* Waits and fences. */
#include "armci/group.h"
#include "armci/handle.h"

#include <stdlib.h>

void ARMCI_INIT_HANDLE(armci_hdl_t *handle)
{
    if (handle)
        *handle = (armci_hdl_t){{0}};
}

void ARMCI_SET_AGGREGATE_HANDLE(armci_hdl_t *handle)
{
    if (handle)
        handle->opaque[FS_HANDLE_TARGET] |= FS_HANDLE_AGGREGATE;
}

void ARMCI_UNSET_AGGREGATE_HANDLE(armci_hdl_t *handle)
{
    if (handle)
        handle->opaque[FS_HANDLE_TARGET] &= ~FS_HANDLE_AGGREGATE;
}

/* A null handle stands for everything. */
static bool complete(const char *call, armci_hdl_t *handle, bool waiting)
{
    fs_check_running(call);
    const unsigned target =
        handle ? handle->opaque[FS_HANDLE_TARGET] & FS_HANDLE_SEVERAL : FS_HANDLE_SEVERAL;
    if (target == 0)
        return true;
    const struct fs_backend *backend = &fs_armci.runtime->backend;
    const int peer =
        target <= (unsigned)fs_armci.size ? fs_armci.peer_of[target - 1] : FS_ALL_PEERS;
    fs_ticket ticket = backend->last_ticket();
    if (handle)
        ticket = fs_max(1, ticket - ((unsigned)ticket - handle->opaque[FS_HANDLE_TICKET]));
    if (waiting)
        backend->wait(peer, ticket);
    else if (!backend->test(peer, ticket))
        return false;
    if (handle)
        handle->opaque[FS_HANDLE_TARGET] &= FS_HANDLE_AGGREGATE;
    return true;
}

int PARMCI_Wait(armci_hdl_t *handle) { return !complete("ARMCI_Wait", handle, true); }
FS_PROFILED(ARMCI_Wait);

int PARMCI_Test(armci_hdl_t *handle) { return !complete("ARMCI_Test", handle, false); }
FS_PROFILED(ARMCI_Test);

int PARMCI_WaitAll(void) { return !complete("ARMCI_WaitAll", NULL, true); }
FS_PROFILED(ARMCI_WaitAll);

int PARMCI_WaitProc(int proc)
{
    fs_check_rank("ARMCI_WaitProc", proc);
    fs_armci.runtime->backend.wait(fs_armci.peer_of[proc], FS_LATEST);
    return 0;
}
FS_PROFILED(ARMCI_WaitProc);

void PARMCI_Fence(int proc)
{
    fs_check_rank("ARMCI_Fence", proc);
    fs_armci.runtime->backend.flush(fs_armci.peer_of[proc]);
}
FS_PROFILED(ARMCI_Fence);

/* Waiting for a rank outside the group could hang a program that has no progress thread. */
void PARMCI_GroupFence(ARMCI_Group *group)
{
    const struct fs_group *members = fs_member_of("ARMCI_GroupFence", group);
    const struct fs_backend *backend = &fs_armci.runtime->backend;
    fs_tend_memory();
    fs_synchronize();
    if (members->size == fs_armci.size) {
        backend->flush(FS_ALL_PEERS);
        return;
    }
    int count, *peers = backend->unflushed(&count);
    for (int i = 0; i < count; i++)
        if (peers[i] < fs_armci.peers && fs_group_rank_of(members, fs_armci.proc_of[peers[i]]) >= 0)
            backend->flush(peers[i]);
    free(peers);
    /* For its memory barrier. */
    backend->flush(fs_armci.runtime->peer);
}
FS_PROFILED(ARMCI_GroupFence);

void PARMCI_AllFence(void)
{
    fs_check_running("ARMCI_AllFence");
    fs_tend_memory();
    fs_synchronize(); /* Global Arrays follows this with an MPI_Barrier, which libarmci cannot see
                       */
    fs_armci.runtime->backend.flush(FS_ALL_PEERS);
}
FS_PROFILED(ARMCI_AllFence);

void PARMCI_Barrier(void) { fs_group_barrier("ARMCI_Barrier", fs_world("ARMCI_Barrier")); }
FS_PROFILED(ARMCI_Barrier);

void ARMCIX_Progress(void)
{
    fs_check_running(__func__);
    fs_armci.runtime->poll();
}
