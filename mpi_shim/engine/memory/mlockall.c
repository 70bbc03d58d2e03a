/* Stands in for the C library's mlockall, which would fault in every page of every arena: several
 * times the host's memory. The arenas' pages are instead locked as they are touched, and all other
 * memory as the program asked. segment.c deals with a call that comes before the arenas exist. */
#include "mpi_shim/engine/memory/node_map.h"
#include "mpi_shim/runtime/next.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The next definition may be that of the other Farside library, if it is the one with the arenas.
 * A static program has none. */
static int next_mlockall(int flags)
{
    __typeof__(&mlockall) next = dlsym(RTLD_NEXT, "mlockall");
    return next ? next(flags) : (int)syscall(SYS_mlockall, flags);
}

/* Like mlockall, this passes over a mapping that cannot be faulted in. */
static void fault_in_all_but(const struct fs_segment *arenas)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char *line = NULL, *dash;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        const uintptr_t start = strtoul(line, &dash, 16), end = strtoul(dash + 1, NULL, 16);
        if (start - (uintptr_t)arenas->address >= (uint64_t)arenas->size)
            mlock((void *)start, end - start);
    }
    free(line);
    fclose(maps);
}

FS_PUBLIC int mlockall(int flags)
{
    if (!fs_node.segment.address || !(flags & MCL_CURRENT) || (flags & MCL_ONFAULT))
        return next_mlockall(flags);
    if (next_mlockall(flags | MCL_ONFAULT) != 0)
        return -1;
    fault_in_all_but(&fs_node.segment);
    /* Without MCL_CURRENT, this changes only how later mappings are locked. */
    return flags & MCL_FUTURE ? next_mlockall(MCL_FUTURE) : 0;
}
