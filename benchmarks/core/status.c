/* Keeps the name of the current figure, and the time of the last output. */
#include "benchmarks/core/status.h"

#include "benchmarks/core/clock.h"

#include <stdarg.h>
#include <stdio.h>

static const double SILENCE_SECONDS = 3;

static char position[160];
static double last_output;

void status_set_position(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(position, sizeof position, format, arguments);
    va_end(arguments);
}

const char *status_position(void) { return position; }

void status_note_output(void) { last_output = clock_now(); }

void status_progress(const char *step, size_t current, size_t total)
{
    if (job.rank != 0 || clock_now() - last_output < SILENCE_SECONDS)
        return;
    fprintf(stderr, PROGRAM ": %s: %s %zu of %zu\n", position, step, current, total);
    status_note_output();
}
