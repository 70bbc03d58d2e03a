/* A policy on shared memory belongs to the file, so it binds every process that maps it. */
#include "mpi_shim/engine/memory/numa.h"

#include "mpi_shim/runtime/job.h"

#include <limits.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_DOMAINS = 1024, WORD_BITS = CHAR_BIT * sizeof(long) };

static bool is_bound_within(unsigned domain)
{
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &fs_job.binding))
            continue;
        char path[64];
        snprintf(path, sizeof path, "/sys/devices/system/node/node%u/cpu%d", domain, cpu);
        if (access(path, F_OK) != 0)
            return false;
    }
    return CPU_COUNT(&fs_job.binding) > 0;
}

void fs_prefer_own_domain(void *start, int64_t size)
{
    unsigned cpu, domain;
    int policy;
    if (syscall(SYS_get_mempolicy, &policy, NULL, 0L, NULL, 0L) != 0 || policy != MPOL_DEFAULT ||
        getcpu(&cpu, &domain) != 0 || domain >= MOST_DOMAINS || !is_bound_within(domain))
        return;
    unsigned long domains[MOST_DOMAINS / WORD_BITS] = {0};
    domains[domain / WORD_BITS] = 1UL << domain % WORD_BITS;
    syscall(SYS_mbind, start, size, (long)MPOL_PREFERRED, domains, MOST_DOMAINS + 1L, 0L);
}
