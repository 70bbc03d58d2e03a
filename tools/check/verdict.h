/* Verdicts, which get printed even if the code under test crashes, exits or hangs.
 *
 * MPI cannot carry on without a rank, so those three print the verdict and end the job. */
#ifndef FARSIDE_TOOLS_CHECK_VERDICT_H
#define FARSIDE_TOOLS_CHECK_VERDICT_H

#include <mpi.h>
#include <stdbool.h>

/* Call once MPI runs, since it sets signal handlers of its own. A step may last `seconds`. */
void verdict_guard(unsigned seconds);
/* Makes an MPI error on this window the verdict. */
void verdict_guard_window(MPI_Win window);

/* `status` is the exit status if the job has to end during this subject. */
void verdict_begin(const char *subject, int status);
void verdict_step(const char *name);
/* Notes that this step went wrong on this rank. The first note stands. */
void verdict_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Collective: prints the lowest rank's note, if there is any. */
void verdict_agree(void);
/* Prints the verdict on the subject, and adds it to the summary. True if every step was right. */
bool verdict_end(const char *if_right, const char *if_wrong);

#endif
