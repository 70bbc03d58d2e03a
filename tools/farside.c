/* The farside command. It only sets up the environment and executes another program, so it links
 * no MPI: the process that a launcher starts becomes the rank. */
#include "config.h"
#include "mpi_shim/loader/notice.h"
#include "tools/builds.h"
#include "tools/inspect.h"
#include "tools/process.h"
#include "tools/words.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: [mpiexec ...] farside [--mpi MPI] COMMAND [ARG...]\n"
    "\n"
    "  run PROGRAM [ARG...]  run an MPI program with Farside's one-sided operations\n"
    "  bench NAME [ARG...]   run a benchmark; `farside bench list` names them\n"
    "  info                  show the job, the settings, and what Farside chooses and why\n"
    "  info PROGRAM          show a program's MPI and ARMCI, and what Farside can do for it\n"
    "  check                 test whether the native RMA and the engine give right answers\n"
    "  report DIR            say where the time went in a job that ran with FARSIDE_PROFILE=DIR\n"
    "\n"
    "  --mpi MPI             for bench, info and check, which otherwise use the launcher's MPI:\n"
    "                        an ABI (mpich, openmpi or standard), or the path of a library\n"
    "  --help                this text; each command has its own\n"
    "  --version             the release\n";

static const char run_usage[] =
    "usage: [mpiexec ...] farside run [--] PROGRAM [ARG...]\n"
    "\n"
    "Runs PROGRAM with libfarside_preload at the front of LD_PRELOAD, so that its MPI windows are\n"
    "Farside's. PROGRAM keeps its own MPI, which must be a shared library of an ABI that Farside\n"
    "was built for. `farside info PROGRAM` tells whether it is.\n";

static int finish_output(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
    return status;
}

static int print(const char *text)
{
    fputs(text, stdout);
    return finish_output(EXIT_SUCCESS);
}

static int run(char **command)
{
    if (*command && asks_for_help(*command))
        return print(run_usage);
    if (*command && !strcmp(*command, "--"))
        command++;
    else if (*command && **command == '-')
        fail(EXIT_MISTAKE, "run has no option %s; see `farside run --help`", *command);
    if (!*command)
        fail(EXIT_MISTAKE, "run needs a program; see `farside run --help`");
    /* One process reads the file, so that a large job does not. The program still runs. */
    const char *path = fs_is_first_process() ? find_program(*command) : NULL;
    const char *obstacle = path ? obstacle_in(path) : NULL;
    if (obstacle)
        fs_loader_warn("warning: Farside can do nothing for %s: %s", path, obstacle);
    preload(build_library(FS_BUILT_ABI, "libfarside_preload.so"), FIRST);
    become(command);
}

static _Noreturn void become_helper(char **words, const char *mpi)
{
    const bool is_bench = !strcmp(*words, "bench");
    if (is_bench) /* a benchmark that needs the shim starts itself again under `farside run` */
        setenv("BENCH_STARTED_BY", own_path(), true);
    const struct choice choice = choose_mpi(mpi);
    if (choice.library) {
        /* libarmci wraps MPI's functions, so it has to stay ahead. */
        if (is_bench)
            preload(build_library(choice.abi, "libarmci.so"), LAST);
        preload(choice.library, LAST);
        /* For the libraries, such as hwloc, that came with that MPI. */
        add_to_list("LD_LIBRARY_PATH", folder_of(choice.library), LAST);
    }
    *words = build_helper(choice.abi, *words);
    become(words);
}

int main(int argc, char **argv)
{
    char **words = argv + (argc > 0);
    const char *mpi = NULL;
    if (*words && !strncmp(*words, "--mpi=", strlen("--mpi="))) {
        mpi = *words++ + strlen("--mpi=");
    } else if (*words && words[1] && !strcmp(*words, "--mpi")) {
        mpi = words[1];
        words += 2;
    }
    const char *command = *words;
    if (!command || !strcmp(command, "--mpi")) {
        fputs(usage, stderr);
        return EXIT_MISTAKE;
    }
    if (asks_for_help(command))
        return print(usage);
    if (!strcmp(command, "--version"))
        return print("farside " PACKAGE_VERSION "\n");

    const bool inspects = !strcmp(command, "info") && words[1] && *words[1] != '-' && !words[2];
    const bool reports = !strcmp(command, "report");
    if (mpi && (inspects || !strcmp(command, "run")))
        fail(EXIT_MISTAKE, "--mpi does not apply to a program, which has its own MPI");
    if (mpi && reports)
        fail(EXIT_MISTAKE, "--mpi does not apply to report, which uses no MPI");
    if (!strcmp(command, "run"))
        return run(words + 1);
    if (inspects)
        return fs_is_first_process() ? finish_output(describe_program(words[1])) : EXIT_SUCCESS;
    if (reports) {
        *words = build_helper(FS_BUILT_ABI, command);
        become(words);
    }
    if (!strcmp(command, "bench") || !strcmp(command, "info") || !strcmp(command, "check"))
        become_helper(words, mpi);
    fail(EXIT_MISTAKE,
         "no command is called '%s'; the choices are run, bench, info, check and report", command);
}
