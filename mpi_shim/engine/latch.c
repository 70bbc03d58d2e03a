#include "mpi_shim/engine/latch.h"

#include "mpi_shim/runtime/clock.h"

#include <sched.h>

/* The spins outlast a running holder's poll. A preempted holder may need this very core, which a
 * yield offers and only a nap is sure to give. */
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
