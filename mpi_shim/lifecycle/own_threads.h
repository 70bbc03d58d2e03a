/* Tells the program's threads from those of the MPI library and of Farside. */
#ifndef FARSIDE_LIFECYCLE_OWN_THREADS_H
#define FARSIDE_LIFECYCLE_OWN_THREADS_H

#include <stdbool.h>

/* Around the start of MPI, for a program that asks for MPI_THREAD_MULTIPLE. */
void fs_threads_note_before_init(void);
void fs_threads_note_after_init(void);

/* Whether the program has a thread besides the calling one. In doubt, it has. */
bool fs_program_has_other_threads(void);

#endif
