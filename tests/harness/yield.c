/* Preloaded when MPICH runs more ranks than there are cores. MPICH spins in every blocking call,
 * so each of a test's own barriers would cost whole time slices. This makes it yield instead, as
 * Open MPI does by itself. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*_Atomic next)(void *);
    if (!next)
        next = (unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = next(worker);
    if (events == 0)
        sched_yield();
    return events;
}
