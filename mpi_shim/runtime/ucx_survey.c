/* Looks for UCX among the loaded libraries and on disk, and for fabrics in the host's topology. */
#include "mpi_shim/runtime/ucx_survey.h"

#include "config.h"
#include "mpi_shim/runtime/topology.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum { OLDEST_VERSION = 113, FIRST_WITH_EFA = 119 };

#ifdef FS_UCX_FOLDER

#include <ucp/api/ucp_version.h>

/* As 100 * major + minor: that of the copy that is loaded, or else of the one that we were built
 * with. 0 if there is neither. */
static unsigned version(void)
{
    void *library = dlopen(FS_UCX_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return access(FS_UCX_FOLDER "/" FS_UCX_LIBRARY, R_OK) == 0
                   ? 100 * UCP_API_MAJOR + UCP_API_MINOR
                   : 0;
    void (*get)(unsigned *, unsigned *, unsigned *) = dlsym(library, "ucp_get_version");
    unsigned major = 0, minor = 0, release;
    if (get)
        get(&major, &minor, &release);
    dlclose(library);
    return 100 * major + minor;
}

static const char ABSENT[] = "there is no " FS_UCX_FOLDER "/" FS_UCX_LIBRARY;

#else

static unsigned version(void) { return 0; }

static const char ABSENT[] = "Farside was built without UCX";

#endif

const char *fs_why_no_ucx(void)
{
    const unsigned found = version();
    return !found ? ABSENT : found < OLDEST_VERSION ? "the UCX in use is older than 1.13" : NULL;
}

/* Loading a topology takes tens of milliseconds, so the kernel's list of drivers is asked first. */
static bool may_have_fabric(void)
{
    static const char *const drivers[] = {"/sys/module/hfi1", "/sys/module/efa", "/sys/class/cxi",
                                          "/sys/class/bxi"};
    bool any = getenv("HWLOC_XMLFILE") != NULL;
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
        any |= access(drivers[i], F_OK) == 0;
    return any;
}

const char *fs_foreign_fabric(void)
{
    static const char *fabric;
    static bool known;
    if (!known && may_have_fabric()) {
        hwloc_topology_t topology = fs_topology_load();
        fabric = fs_topology_foreign_fabric(topology, version() >= FIRST_WITH_EFA);
        hwloc_topology_destroy(topology);
    }
    known = true;
    return fabric;
}
