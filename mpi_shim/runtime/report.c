/* Prints messages, and ends the job on a fatal one. */
#include "mpi_shim/runtime/report.h"

#include "mpi_shim/loader/notice.h"
#include "mpi_shim/runtime/clock.h"

#include <ctype.h>
#include <errno.h>
#include <mpi.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int known_rank = -1;
static _Thread_local bool outside_mpi;

bool fs_mpi_is_running(void)
{
    int started, ended;
    PMPI_Initialized(&started);
    PMPI_Finalized(&ended);
    return started && !ended;
}

/* Outside MPI_Init and MPI_Finalize only the launcher knows. */
static int world_rank(void)
{
    if (known_rank >= 0)
        return known_rank;
    if (!fs_mpi_is_running())
        return fs_launcher_rank();
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

void fs_remember_rank(void) { known_rank = world_rank(); }

void fs_keep_thread_out_of_mpi(void) { outside_mpi = true; }

void fs_write_to_stderr(const char *text)
{
    while (*text) {
        const ssize_t written = write(STDERR_FILENO, text, strlen(text));
        if (written > 0)
            text += written;
        else if (written == 0 || errno != EINTR)
            return;
    }
}

static void say(const char *format, va_list arguments)
{
    char text[2048], line[sizeof text + 32];
    vsnprintf(text, sizeof text, format, arguments);
    /* What a user typed must neither break the line nor drive the terminal. */
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    snprintf(line, sizeof line, "farside: rank %d: %s\n", world_rank(), text);
    fs_write_to_stderr(line);
}

void fs_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void fs_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fs_abort(EXIT_FAILURE);
}

/* Another thread may hold a stream's lock for ever. */
static void flush_unless_locked(FILE *stream)
{
    if (ftrylockfile(stream) == 0) {
        fflush(stream);
        funlockfile(stream);
    }
}

void fs_abort(int status)
{
    flush_unless_locked(stdout);
    flush_unless_locked(stderr);
    /* A launcher that hears of the abort first drops the output that it has not yet passed on. */
    fs_sleep(50 * FS_MILLISECOND);
    if (status % 256 == 0)
        status = EXIT_FAILURE;
    /* Launchers also end a job when one of its processes exits without MPI_Finalize. */
    if (!outside_mpi && fs_mpi_is_running())
        PMPI_Abort(MPI_COMM_WORLD, status);
    _Exit(status);
}

static void *or_die(void *memory, size_t count, size_t size)
{
    if (!memory)
        fs_die("out of memory for %zu bytes of bookkeeping; check `ulimit -v`", count * size);
    return memory;
}

void *fs_calloc(size_t count, size_t size)
{
    return or_die(calloc(count ? count : 1, size), count, size);
}

void *fs_realloc(void *memory, size_t count, size_t size)
{
    return or_die(reallocarray(memory, count ? count : 1, size), count, size);
}

void *fs_tree_add(void *element, void **tree, int (*compare)(const void *, const void *))
{
    void **node = tsearch(element, tree, compare);
    if (!node)
        fs_die("out of memory for bookkeeping; check `ulimit -v`");
    return *node;
}
