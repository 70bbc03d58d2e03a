/* The farside command. It only sets up the environment and executes another program, so it links
 * no MPI: the process that a launcher starts becomes the rank. */
#include "config.h"
#include "tools/paths.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The last two are the shell's, as with env and nice. */
enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static const char usage[] =
    "usage: [mpiexec ...] farside COMMAND [ARG...]\n"
    "\n"
    "  run PROGRAM [ARG...]  run an MPI program with Farside's one-sided operations\n"
    "  bench NAME [ARG...]   run a benchmark; `farside bench list` names them\n"
    "  info                  show the job, the settings, and what Farside chooses and why\n"
    "  check                 test whether the native RMA and the engine give right answers\n"
    "  report DIR            say where the time went in a job that ran with FARSIDE_PROFILE=DIR\n"
    "\n"
    "  --help                this text; each command has its own\n"
    "  --version             the release\n";

static const char run_usage[] =
    "usage: [mpiexec ...] farside run [--] PROGRAM [ARG...]\n"
    "\n"
    "Runs PROGRAM with libfarside_shim at the front of LD_PRELOAD, so that its MPI windows are\n"
    "Farside's. PROGRAM must be linked dynamically to the MPI that Farside was built for.\n";

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(int status, const char *format,
                                                                 ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "farside: %s\n", text);
    exit(status);
}

static int print(const char *text)
{
    if (fputs(text, stdout) < 0 || fflush(stdout) != 0)
        fail(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
    return EXIT_SUCCESS;
}

static char *join(const char *first, char separator, const char *second)
{
    char *text;
    if (asprintf(&text, "%s%c%s", first, separator, second) < 0)
        fail(EXIT_FAILURE, "out of memory");
    return text;
}

/* Paths are relative to this program, so that a staged or moved installation finds its own. */
static char *locate(const char *relative)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        fail(EXIT_FAILURE, "cannot read /proc/self/exe: %s", strerror(errno));
    char *path = join(dirname(self), '/', relative), *found = realpath(path, NULL);
    if (!found)
        fail(EXIT_FAILURE, "%s: %s; the command runs only from a complete `make install`", path,
             strerror(errno));
    free(self);
    free(path);
    return found;
}

static void prepend(const char *variable, const char *entry)
{
    const char *old = getenv(variable);
    char *both = old && *old ? join(entry, ':', old) : NULL;
    if (setenv(variable, both ? both : entry, 1) != 0)
        fail(EXIT_FAILURE, "cannot set %s: %s", variable, strerror(errno));
    free(both);
}

/* The loader has no quoting: it splits LD_PRELOAD at spaces and colons, and LD_LIBRARY_PATH at
 * colons and semicolons. It would only warn, and run the program without the shim. */
static void preload_shim(void)
{
    char *shim = locate(SHIM_PATH);
    if (!strpbrk(shim, " :")) {
        prepend("LD_PRELOAD", shim);
    } else if (!strpbrk(shim, ":;")) {
        prepend("LD_PRELOAD", strrchr(shim, '/') + 1);
        prepend("LD_LIBRARY_PATH", dirname(shim));
    } else {
        fail(EXIT_FAILURE, "cannot preload %s: move Farside to a path without ':' or ';'", shim);
    }
    free(shim);
}

static _Noreturn void become(char **command)
{
    execvp(command[0], command);
    fail(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s", command[0],
         strerror(errno));
}

static int asks_for_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static int run(char **command)
{
    if (*command && asks_for_help(*command))
        return print(run_usage);
    if (*command && !strcmp(*command, "--"))
        command++;
    else if (*command && **command == '-')
        fail(EXIT_USAGE, "run has no option %s; see `farside run --help`", *command);
    if (!*command)
        fail(EXIT_USAGE, "run needs a program; see `farside run --help`");
    preload_shim();
    become(command);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    const char *command = argv[1];
    if (asks_for_help(command))
        return print(usage);
    if (!strcmp(command, "--version"))
        return print("farside " PACKAGE_VERSION "\n");
    if (!strcmp(command, "run"))
        return run(argv + 2);

    if (!strcmp(command, "bench")) {
        /* The shim starts the runtime with MPI, and some others compare before and after that. */
        if (argc > 2 && strcasestr(argv[2], "mpi-lock"))
            preload_shim();
        argv[1] = locate(BENCH_PATH);
    } else if (!strcmp(command, "info")) {
        argv[1] = locate(INFO_PATH);
    } else if (!strcmp(command, "check")) {
        argv[1] = locate(CHECK_PATH);
    } else if (!strcmp(command, "report")) {
        argv[1] = locate(REPORT_PATH);
    } else {
        fail(EXIT_USAGE,
             "no command is called '%s'; the choices are run, bench, info, check and report",
             command);
    }
    become(argv + 1);
}
