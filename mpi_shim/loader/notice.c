/* Prints a line, knowing of the job only what the launcher put in the environment. */
#include "mpi_shim/loader/notice.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

int fs_launcher_rank(void)
{
    /* Slurm's comes last, because an mpiexec inside an allocation passes it on unchanged. */
    static const char *const variables[] = {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *rank = getenv(variables[i]);
        if (rank)
            return (int)strtol(rank, NULL, 10);
    }
    return 0;
}

void fs_loader_say(const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    /* A file's name must neither break the line nor drive the terminal. */
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    fprintf(stderr, "farside: %s\n", text);
}

void fs_loader_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (fs_is_first_process())
        fs_loader_say(format, arguments);
    va_end(arguments);
}

void fs_loader_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fs_loader_say(format, arguments);
    va_end(arguments);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}
