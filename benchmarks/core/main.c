/* Picks a benchmark from the program's catalog and runs it. */
#include "benchmarks/core/report.h"

#include <armci.h>
#include <stdio.h>
#include <stdlib.h>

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
    job_refuse("no benchmark is called '%s'; `" PROGRAM " list` names them", name);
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
    job_start(&argc, &argv);
    if (argc < 2)
        job_refuse("name a benchmark; `" PROGRAM " list` shows them");
    if (option_word_is(argv[1], "--help") || option_word_is(argv[1], "-h")) {
        if (job.rank == 0)
            print_usage();
    } else if (option_word_is(argv[1], "list")) {
        if (job.rank == 0)
            print_catalog();
    } else {
        const Benchmark *benchmark = find(argv[1]);
        if (options_parse(benchmark->defaults, argc - 1, argv + 1))
            run(benchmark);
        else if (job.rank == 0)
            print_help(benchmark);
    }
    job_exit(EXIT_SUCCESS);
}
