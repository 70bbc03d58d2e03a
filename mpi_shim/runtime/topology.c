/* Asks hwloc about adapters and cores. */
#include "mpi_shim/runtime/topology.h"

#include "mpi_shim/runtime/report.h"

#include <errno.h>
#include <string.h>

hwloc_topology_t fs_topology_load(void)
{
    hwloc_topology_t topology;
    /* Without the flag hwloc visits every core, which would move the caller's thread. */
    if (hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
        hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT) != 0 ||
        hwloc_topology_load(topology) != 0)
        fs_die("hwloc cannot describe this host: %s", strerror(errno));
    return topology;
}

int fs_topology_adapters(hwloc_topology_t topology, char *names, size_t capacity)
{
    int count = 0;
    names[0] = '\0';
    for (hwloc_obj_t device = NULL; (device = hwloc_get_next_osdev(topology, device));) {
        if (device->attr->osdev.type != HWLOC_OBJ_OSDEV_OPENFABRICS)
            continue;
        const size_t used = strlen(names);
        snprintf(names + used, capacity - used, "%s%s", count++ ? " " : "", device->name);
    }
    return count;
}

bool fs_topology_has_spare_core(hwloc_topology_t topology, const cpu_set_t *binding, int sharers,
                                int threads)
{
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    int cores = 0;
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_by_depth(topology, depth, core));) {
        int cpu = hwloc_bitmap_first(core->cpuset);
        while (cpu >= 0 && !CPU_ISSET(cpu, binding))
            cpu = hwloc_bitmap_next(core->cpuset, cpu);
        cores += cpu >= 0;
    }
    return cores / sharers > threads;
}
