/* The lock's slow paths, which enter the kernel. */
#include "mpi_shim/engine/sync/futex.h"

#include "mpi_shim/runtime/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Spin for long enough that a holder that is running can finish one stripe. */
enum { SPINS = 400 };

void fs_futex_wait(struct fs_futex *futex)
{
    for (int spin = 0; spin < SPINS; spin++) {
        fs_relax();
        int state = atomic_load_explicit(&futex->state, memory_order_relaxed);
        if (state == FS_FUTEX_FREE &&
            atomic_compare_exchange_strong(&futex->state, &state, FS_FUTEX_HELD))
            return;
    }
    while (atomic_exchange(&futex->state, FS_FUTEX_CONTENDED) != FS_FUTEX_FREE)
        syscall(SYS_futex, &futex->state, FUTEX_WAIT, FS_FUTEX_CONTENDED, NULL, NULL, 0);
}

void fs_futex_wake(struct fs_futex *futex)
{
    syscall(SYS_futex, &futex->state, FUTEX_WAKE, 1, NULL, NULL, 0);
}
