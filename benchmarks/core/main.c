/* Picks a benchmark from the program's catalog and runs it. */
#include "benchmarks/core/report.h"

#include <armci.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_catalog(void)
{
    for (const Benchmark *const *entry = catalog; *entry; entry++)
        printf("%-18s%s\n", (*entry)->name, (*entry)->title);
}

static void print_usage(void)
{
    puts("usage: mpiexec -n 2 " PROGRAM " NAME [OPTION...]\n"
         "       " PROGRAM " NAME --help\n"
         "       " PROGRAM " list\n");
    print_catalog();
}

static void print_help(const Benchmark *benchmark)
{
    printf("usage: mpiexec -n 2 " PROGRAM " %s [OPTION...]\n\n%s\n\n", benchmark->name,
           benchmark->title);
    options_describe(benchmark->defaults);
}

static const Benchmark *find(const char *name)
{
    for (const Benchmark *const *entry = catalog; *entry; entry++)
        if (option_word_is(name, (*entry)->name))
            return *entry;
    return NULL;
}

/* The shim has to be there before MPI starts. Only the `farside` command sets this variable, so
 * builds for other libraries are left alone. */
static void restart_under_the_shim(int argc, char **argv)
{
    char *farside = getenv("BENCH_STARTED_BY");
    if (!farside)
        return;
    char *command[argc + 3];
    command[0] = strdup(farside);
    command[1] = "run";
    memcpy(command + 2, argv, (argc + 1) * sizeof *argv);
    unsetenv("BENCH_STARTED_BY");
    execv(command[0], command);
    perror(command[0]);
    exit(EXIT_FAILURE);
}

static void run(const Benchmark *benchmark)
{
    if (benchmark->check)
        benchmark->check();
    if (job.ranks < 2)
        job_refuse("%s needs at least 2 ranks; start it with `mpiexec -n 2`, from the MPI library "
                   "that it was built for",
                   benchmark->name);
    if (!benchmark->without_armci) {
        /* A table is for people, who need to know which path its figures are for. */
        if (option_number(OPTION_FORMAT) == FORMAT_TABLE)
            setenv("FARSIDE_VERBOSE", "1", false);
        ARMCI_Init();
    }
    report_begin(benchmark);
    benchmark->run();
}

int main(int argc, char **argv)
{
    const Benchmark *benchmark = argc < 2 ? NULL : find(argv[1]);
    /* The shim would remark that printing the help has made no window. */
    if (benchmark && benchmark->needs_shim && strcmp(argv[argc - 1], "--help") != 0)
        restart_under_the_shim(argc, argv);
    /* The benchmarks read unchanged data again and again, and are meant to measure the network. */
    setenv("FARSIDE_CACHE", "off", false);
    job_start(&argc, &argv);
    if (argc < 2)
        job_refuse("name a benchmark; `" PROGRAM " list` shows them");
    if (option_word_is(argv[1], "--help") || option_word_is(argv[1], "-h")) {
        if (job.rank == 0)
            print_usage();
    } else if (option_word_is(argv[1], "list")) {
        if (job.rank == 0)
            print_catalog();
    } else if (!benchmark) {
        job_refuse("no benchmark is called '%s'; `" PROGRAM " list` names them", argv[1]);
    } else if (options_parse(benchmark->defaults, argc - 1, argv + 1)) {
        run(benchmark);
    } else if (job.rank == 0) {
        print_help(benchmark);
    }
    job_exit(EXIT_SUCCESS);
}
