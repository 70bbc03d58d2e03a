/* `farside check`. The engine goes first, so that its verdict stands whatever the library does. */
#include "tools/check/summary.h"
#include "tools/check/trials.h"
#include "tools/check/verdict.h"
#include "tools/helper.h"
#include "tools/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_ENGINE = 1, EXIT_NATIVE = 3 };

static const char usage[] =
    "usage: [mpiexec ...] farside check [--timeout SECONDS] [engine|native]\n"
    "\n"
    "Tests whether each back end, or the one named, gives right answers on these ranks. After the\n"
    "native back end come plain MPI calls that some libraries get wrong and that it avoids.\n"
    "A step that outlasts the timeout (20 seconds) counts as a hang.\n"
    "The output ends with a summary of the network and its speed, to paste into a report.\n"
    "\n"
    "Exit status: 0 if the back ends are right, 1 if the engine is not, 3 if only native is not.\n";

struct options {
    bool engine, native;
    unsigned seconds;
};

static _Noreturn void refuse(const char *text, const char *reason)
{
    fprintf(stderr, "farside check: '%s' %s\n", text, reason);
    exit(EXIT_USAGE);
}

static unsigned parse_seconds(const char *text)
{
    char *end;
    const long seconds = strtol(text, &end, 10);
    if (!is_word(end, "") || seconds < 1 || seconds > 86400)
        refuse(text, "is not a timeout; give a whole number of seconds from 1 to 86400");
    return (unsigned)seconds;
}

static struct options parse(char **words)
{
    struct options options = {.seconds = 20};
    for (; *words; words++) {
        if (asks_for_help(*words))
            exit(fputs(usage, stdout) < 0);
        if (strcmp(*words, "--timeout") == 0)
            options.seconds = parse_seconds(words[1] ? *++words : "");
        else if (strncmp(*words, "--timeout=", 10) == 0)
            options.seconds = parse_seconds(*words + 10);
        else if (is_word(*words, "engine"))
            options.engine = true;
        else if (is_word(*words, "native"))
            options.native = true;
        else
            refuse(*words, "is not engine, native, --timeout or --help");
    }
    if (!options.engine && !options.native)
        options.engine = options.native = true;
    return options;
}

static void print_path(const struct fs_runtime *runtime)
{
    for (const char *line = runtime->choices, *end; (end = strchr(line, '\n')); line = end + 1)
        if (line == runtime->choices ||
            (!runtime->is_native && (!strncmp(line, "wire:", 5) || !strncmp(line, "RDMA:", 5))))
            printf("  %.*s\n", (int)(end - line), line);
}

/* Returns 0, or the status. */
static int check_backend(const char *name, int status, int rank)
{
    verdict_begin(name, status);
    setenv("FARSIDE_BACKEND", name, 1);
    const struct fs_runtime *runtime = fs_runtime_open(MPI_COMM_WORLD);
    if (rank == 0)
        print_path(runtime);
    try_backend(runtime);
    if (!runtime->is_native) {
        summary_add("%s", runtime->choices);
        note_figures(runtime);
    }
    runtime->close();
    return verdict_end("right", "FAILED") ? 0 : status;
}

int main(int argc, char **argv)
{
    const struct options options = parse(argv + (argc > 0));
    /* This decides the thread level that MPI starts with. */
    setenv("FARSIDE_BACKEND", options.engine ? "engine" : "native", 1);
    const int rank = helper_start();
    verdict_guard(options.seconds);

    int status = options.engine ? check_backend("engine", EXIT_ENGINE, rank) : 0;
    if (options.native) {
        const int if_wrong = status ? status : EXIT_NATIVE;
        if (check_backend("native", if_wrong, rank) != 0) {
            status = if_wrong;
            int level;
            MPI_Query_thread(&level);
            if (rank == 0 && options.engine && level == MPI_THREAD_MULTIPLE)
                puts("  some libraries have windows only below MPI_THREAD_MULTIPLE; "
                     "`farside check native` tries that");
        } else {
            verdict_begin("plain MPI", if_wrong);
            try_library();
            verdict_end("right", "faulty; libarmci avoids these calls, and the shim replaces them");
        }
    }
    if (rank == 0)
        summary_print();
    MPI_Finalize();
    return status;
}
