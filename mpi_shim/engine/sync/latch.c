/* The latch's slow path: spin, then yield, then sleep. */
#include "mpi_shim/engine/sync/latch.h"

#include "mpi_shim/runtime/clock.h"

#include <sched.h>

/* Spin for longer than one poll takes, so that a holder that is running can finish. A holder that
 * has been preempted may need this very core: yielding offers it, but only sleeping is sure to. */
enum { SPINS = 100, YIELDS = 8 };
static const int64_t NAP = 20 * FS_MICROSECOND;

void fs_latch_wait(struct fs_latch *latch)
{
    for (int64_t round = 0;; round++) {
        for (int spin = 0; spin < SPINS; spin++) {
            fs_relax();
            if (fs_latch_try(latch))
                return;
        }
        if (round < YIELDS)
            sched_yield();
        else
            fs_sleep(NAP);
    }
}
