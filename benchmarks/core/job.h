/* The ranks of a benchmark run: who is who, their memory, and how a run ends early. */
#ifndef BENCHMARKS_JOB_H
#define BENCHMARKS_JOB_H

#include <stddef.h>

#define PROGRAM "farside bench"
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Rank 0 is the origin and reports. The target is the last rank, which is on another node
 * whenever the job spans several. */
typedef struct {
    int rank, ranks, target;
} Job;

extern Job job;

/* One ARMCI allocation. */
typedef struct {
    void *mine;
    void *remote; /* the target's block */
} Block;

void job_start(int *argc, char ***argv);
/* Collective. */
_Noreturn void job_exit(int status);
/* Collective: turns down a command line, which every rank sees alike. */
_Noreturn void job_refuse(const char *format, ...) PRINTF_LIKE(1, 2);
/* Ends the job from any one rank. */
_Noreturn void job_abort(const char *format, ...) PRINTF_LIKE(1, 2);

/* Waits as a program of the kind under test would: in ARMCI if that is running, else in MPI. */
void job_barrier(void);

/* Private memory, aligned to a page. Release it with free(). */
void *job_allocate(size_t bytes);
/* Collective. The contents are undefined. */
Block job_share(size_t bytes);
/* Collective: every rank's block, in an array to release with free(). */
void **job_share_all(size_t bytes);
/* The size to ask of a library. MPICH 4.0 misplaces data in a window whose size is not a multiple
 * of 16, and ARMCI-MPI passes sizes straight on. */
size_t job_padded(size_t bytes);

#endif
