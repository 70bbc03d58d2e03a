/* Starts and ends a run, and allocates its memory. */
#include "benchmarks/core/job.h"

#include <armci.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAGE = 4096, WINDOW_MULTIPLE = 16, USAGE_STATUS = 2, MESSAGE_BYTES = 1024 };

Job job;

void job_start(int *argc, char ***argv)
{
    MPI_Init(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    job.target = job.ranks - 1;
}

void job_exit(int status)
{
    if (ARMCI_Initialized())
        ARMCI_Finalize();
    MPI_Finalize();
    exit(status);
}

/* One write, so that a launcher does not split the line. */
static void complain(const char *format, va_list arguments)
{
    char message[MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, PROGRAM ": %s\n", message);
}

void job_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (job.rank == 0)
        complain(format, arguments);
    va_end(arguments);
    job_exit(USAGE_STATUS);
}

void job_abort(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    /* A launcher that hears of the abort first drops the line. */
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void job_barrier(void)
{
    if (ARMCI_Initialized())
        ARMCI_Barrier();
    else
        MPI_Barrier(MPI_COMM_WORLD);
}

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

size_t job_padded(size_t bytes) { return round_up(bytes, WINDOW_MULTIPLE); }

void *job_allocate(size_t bytes)
{
    void *memory = aligned_alloc(PAGE, round_up(bytes, PAGE));
    if (!memory)
        job_abort("rank %d has no memory for %zu bytes", job.rank, bytes);
    return memory;
}

void **job_share_all(size_t bytes)
{
    void **blocks = malloc(job.ranks * sizeof *blocks);
    if (!blocks || ARMCI_Malloc(blocks, (armci_size_t)job_padded(bytes)) != 0)
        job_abort("rank %d: ARMCI_Malloc of %zu bytes failed", job.rank, bytes);
    return blocks;
}

Block job_share(size_t bytes)
{
    void **blocks = job_share_all(bytes);
    Block block = {blocks[job.rank], blocks[job.target]};
    free(blocks);
    return block;
}
