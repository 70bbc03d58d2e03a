/* The start that `farside info` and `farside check` share. */
#include "tools/helper.h"

#include "config.h"
#include "mpi_shim/lifecycle/mpi_init.h"
#include "mpi_shim/loader/library.h"
#include "mpi_shim/runtime/report.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fs_before_mpi_init(void) {}
void fs_after_mpi_init(void) {}

/* MPICH goes on for many lines, of which the release and the device matter. */
void helper_print_versions(FILE *stream)
{
    fprintf(stream, "%s\n", PACKAGE_STRING);
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, major, minor;
    MPI_Get_library_version(text, &length);
    MPI_Get_version(&major, &minor);
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    fprintf(stream, "MPI library: %.*s", (int)strcspn(text, ",\n"), text);
    char device[64];
    const char *label = strstr(text, "Device:");
    if (label && sscanf(label, "Device: %63s", device) == 1)
        fprintf(stream, ", %s", device);
    fprintf(stream, " (MPI %d.%d)\n", major, minor);
    fprintf(stream, "loaded from: %s (ABI: %s)\n", fs_mpi_require().path,
            fs_abi_name[FS_BUILT_ABI]);
}

/* Under another library's launcher each process is a job by itself, which would pass any check. */
static void refuse_other_launcher(void)
{
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                            "SLURM_STEP_NUM_TASKS"};
    const char *text = NULL;
    for (size_t i = 0; i < sizeof variables / sizeof *variables && !text; i++)
        text = getenv(variables[i]);
    const long started = text ? strtol(text, NULL, 10) : 1;
    if (ranks > 1 || started <= 1)
        return;
    fs_say(
        "the launcher started %ld processes, but MPI sees each one alone; use the mpiexec of %s, "
        "give srun the right --mpi, or name the launcher's library with `farside --mpi`",
        started, fs_mpi_require().path);
    MPI_Finalize();
    exit(EXIT_USAGE);
}

int helper_start(void)
{
    if (dlsym(RTLD_DEFAULT, "farside_shared_runtime"))
        fs_die("the shim would hide the MPI library's windows; take it out of LD_PRELOAD");
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* If the job is ended from outside, every finished line has got out. */
    static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
    if (rank == 0)
        helper_print_versions(stdout);
    refuse_other_launcher();
    return rank;
}
