/* What drives the streams: the stream lock, the wire, and the poll. */
#ifndef FARSIDE_ENGINE_REMOTE_DRIVER_H
#define FARSIDE_ENGINE_REMOTE_DRIVER_H

#include "mpi_shim/engine/sync/latch.h"
#include "mpi_shim/engine/wire/wire.h"
#include "mpi_shim/runtime/lock_order.h"

#include <mpi.h>

/* `progress` is an FS_PROGRESS_ mode. */
void fs_driver_start(const struct fs_wire *chosen, int progress);
/* Lets peers connect. One may do so as soon as it has the window, so call this before creating it.
 */
void fs_driver_expect_peers(void);
/* Brings buffers and the thread, for a window that needs them. Collective over its `comm`. */
void fs_driver_activate(MPI_Comm comm);
/* Collective over the job, once this rank awaits no reply. */
void fs_driver_stop(void);

extern atomic_bool fs_driver_is_active;
/* Whether the ranks answer whatever they are doing. */
bool fs_driver_has_thread(void);

extern struct fs_latch fs_driver_latch;

static inline void fs_driver_lock(void)
{
    fs_lock_order_enter(FS_STREAM_LOCK);
    fs_latch_lock(&fs_driver_latch);
}

static inline void fs_driver_unlock(void)
{
    fs_latch_unlock(&fs_driver_latch);
    fs_lock_order_leave(FS_STREAM_LOCK);
}

/* Under the lock, for a caller that has opened a gate. */
void fs_driver_serve_held(void);

/* For a caller that has issued or sent something, and may now go away to compute. */
void fs_driver_unlock_and_leave(void);

#endif
