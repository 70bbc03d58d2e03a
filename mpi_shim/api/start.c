/* The shim starts and ends with MPI. */
#include "mpi_shim/api/epoch/explain.h"
#include "mpi_shim/api/osc_selection.h"
#include "mpi_shim/api/request.h"
#include "mpi_shim/lifecycle/mpi_finalize.h"
#include "mpi_shim/lifecycle/mpi_init.h"
#include "mpi_shim/runtime/abi.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/share.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct fs_runtime *fs_shim;
static const struct fs_runtime *runtime;

/* The two families' handles differ in size and meaning, so not even the rank can be asked for. */
static void refuse_other_mpi(void)
{
    const char *names[] = {FS_OTHER_FAMILY_LIBRARIES};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD)) {
            fprintf(stderr,
                    "farside: this shim was built for %s, but the program uses %s; run it under a "
                    "Farside that was configured with that MPI's mpicc\n",
                    FS_FAMILY_NAME, FS_OTHER_FAMILY_NAME);
            _Exit(EXIT_FAILURE);
        }
    }
}

void fs_before_mpi_init(void)
{
    refuse_other_mpi();
    fs_allow_osc_sm();
}

static void stop(void)
{
    if (fs_shim) {
        runtime->set_explainer(FS_API_MPI, NULL);
        fs_requests_stop();
        fs_carriers_stop();
    }
    runtime->close();
    fs_shim = runtime = NULL;
}

void fs_after_mpi_init(void)
{
    if (runtime)
        return;
    runtime = fs_runtime_open(MPI_COMM_WORLD);
    fs_at_mpi_finalize(stop);
    if (!runtime->is_native) {
        fs_carriers_start();
        fs_shim = runtime;
        runtime->set_explainer(FS_API_MPI, &fs_shim_explainer);
    }
}

const struct fs_runtime *farside_shared_runtime(const char *version)
{
    if (strcmp(version, PACKAGE_VERSION) != 0)
        fs_die("libarmci is Farside %s and the shim is %s; load both from one installation",
               version, PACKAGE_VERSION);
    return runtime ? fs_runtime_open(MPI_COMM_WORLD) : NULL;
}
