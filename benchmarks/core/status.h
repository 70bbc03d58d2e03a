/* Which figure is being measured, for error messages and for a user who is waiting. */
#ifndef BENCHMARKS_STATUS_H
#define BENCHMARKS_STATUS_H

#include "benchmarks/core/job.h"

void status_set_position(const char *format, ...) PRINTF_LIKE(1, 2);
const char *status_position(void);

/* Notes that the user has just seen some output. */
void status_note_output(void);
/* Tells stderr how far the run is, if it has been silent for a while. */
void status_progress(const char *step, size_t current, size_t total);

#endif
