/* Messages to the user. Each is one line on standard error: "farside: rank R: ...". */
#ifndef FARSIDE_RUNTIME_REPORT_H
#define FARSIDE_RUNTIME_REPORT_H

#include <stdbool.h>
#include <stddef.h>

bool fs_mpi_is_running(void);

/* So that reporting need not ask MPI: notes this rank's number, and marks the calling thread as one
 * that may not call MPI. */
void fs_remember_rank(void);
void fs_keep_thread_out_of_mpi(void);

/* Neither of these takes a lock or allocates, so a signal handler may call them. */
void fs_write_to_stderr(const char *text);
void fs_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says it, and ends the job. */
_Noreturn void fs_die(const char *format, ...) __attribute__((format(printf, 1, 2), cold));
_Noreturn void fs_abort(int status);

/* For bookkeeping that cannot be done without: these end the job rather than fail. */
void *fs_calloc(size_t count, size_t size);
void *fs_realloc(void *memory, size_t count, size_t size);

/* Makes room for one more element in an array that only this function has sized. */
static inline void *fs_grow(void *array, size_t count, size_t size)
{
    const bool may_be_full = (count & (count - 1)) == 0; /* it doubles at each power of two */
    return may_be_full ? fs_realloc(array, 2 * count + 1, size) : array;
}

/* Adds an element to a tree of <search.h>, and returns it, or an equal one that was there first. */
void *fs_tree_add(void *element, void **tree, int (*compare)(const void *, const void *));

#endif
