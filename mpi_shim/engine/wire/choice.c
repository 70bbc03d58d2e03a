/* The list of candidates, and the walk down it. */
#include "mpi_shim/engine/wire/choice.h"

#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"

#include <sys/stat.h>

/* Each line names a `struct fs_wire`, and a network on which to try it. */
#define CANDIDATES(X)                \
    X(fs_ucx_wire, FS_SHARED_MEMORY) \
    X(fs_ucx_wire, FS_ADAPTERS)      \
    X(fs_ucx_wire, FS_TCP)           \
    X(fs_mpi_wire, FS_ANY_NETWORK)

#define DECLARE(wire, network) extern const struct fs_wire wire;
#define LIST(wire, network) {&(wire), network},
CANDIDATES(DECLARE)
const struct fs_candidate fs_candidates[] = {CANDIDATES(LIST){0}};

struct fs_wire_choice fs_wire_choice;

static bool suits_job(enum fs_network network)
{
    if (network == FS_SHARED_MEMORY)
        return fs_job.hosts == 1;
    return network != FS_ADAPTERS || (fs_job.hosts > 1 && fs_job.rdma);
}

/* Collective. Ranks in containers of their own are on one host, and yet may be unable to share a
 * segment or to wake each other. A kernel without namespaces has neither file. */
static bool ranks_share_namespaces(void)
{
    struct stat ipc = {0}, network = {0};
    stat("/proc/self/ns/ipc", &ipc);
    stat("/proc/self/ns/net", &network);
    uint64_t first[] = {ipc.st_ino, network.st_ino};
    PMPI_Bcast(first, 2, MPI_UINT64_T, 0, fs_job.comm);
    return fs_all(fs_job.comm, first[0] == ipc.st_ino && first[1] == network.st_ino);
}

/* What this process alone can hold against a wire, or null. A wire that cannot drive the host's
 * fabric would fall back to TCP, and so be slower than MPI. */
static const char *objection_to(const struct fs_wire *wire, enum fs_fabric fabric)
{
    static char text[64];
    const char *missing = wire->why_missing();
    if (missing)
        return missing;
    if (wire->drives(fabric))
        return NULL;
    snprintf(text, sizeof text, "%s cannot drive %s", wire->title, fs_fabric_names[fabric]);
    return text;
}

const struct fs_wire *fs_wire_predict(int setting)
{
    for (const struct fs_candidate *candidate = fs_candidates;; candidate++) {
        const struct fs_wire *wire = candidate->wire;
        if (setting == FS_WIRE_AUTO ? !wire->why_missing || !objection_to(wire, fs_host_fabric())
                                    : wire->setting == setting)
            return wire;
    }
}

/* Collective. Returns why the candidate cannot be used, or null if it has been chosen. */
static const char *try_candidate(const struct fs_candidate *candidate, enum fs_fabric fabric,
                                 bool demanded)
{
    struct fs_wire_choice *choice = &fs_wire_choice;
    const struct fs_wire *wire = choice->wire = candidate->wire;
    snprintf(choice->report.name, sizeof choice->report.name, "%s", wire->name);
    if (!wire->why_missing)
        return NULL;
    const char *objection = fs_first_reason(objection_to(wire, demanded ? FS_NO_FABRIC : fabric));
    if (objection)
        return objection;
    choice->joins_late = wire->join && !demanded && fs_job.nodes == 1 && ranks_share_namespaces();
    const char *failure =
        choice->joins_late ? NULL : wire->trial(candidate->network, &choice->report);
    if (failure && !choice->failed) {
        choice->failed = wire;
        snprintf(choice->failure, sizeof choice->failure, "%s", failure);
    }
    return failure;
}

void fs_wire_choose(const struct fs_candidate *candidates, enum fs_fabric fabric)
{
    struct fs_wire_choice *choice = &fs_wire_choice;
    *choice = (struct fs_wire_choice){0};
    const bool native = fs_settings.backend == FS_BACKEND_NATIVE;
    const int setting = native ? FS_WIRE_MPI : (int)fs_settings.wire;
    const bool demanded = setting != FS_WIRE_AUTO;
    const char *rejection = NULL;
    for (const struct fs_candidate *next = candidates; next->wire; next++) {
        if (!suits_job(next->network) || (demanded && next->wire->setting != setting))
            continue;
        const char *why_not = try_candidate(next, fabric, demanded);
        if (why_not) {
            rejection = why_not;
            continue;
        }
        const char *reason = native      ? "FARSIDE_BACKEND says so"
                             : demanded  ? "FARSIDE_WIRE says so"
                             : rejection ? rejection
                             : choice->joins_late
                                 ? "it is installed; loaded only if a window needs it"
                                 : "its trial passed";
        snprintf(choice->reason, sizeof choice->reason, "%s", reason);
        return;
    }
    fs_die("FARSIDE_WIRE=%s, but %s", choice->report.name,
           rejection ? rejection : "that wire does not run on this job's network");
}
