/* FARSIDE_STATS and FARSIDE_PROFILE. The profile stands between the APIs and the back end only when
 * it is asked for, so it costs nothing otherwise. */
#ifndef FARSIDE_OBSERVE_PROFILE_H
#define FARSIDE_OBSERVE_PROFILE_H

#include "mpi_shim/window.h"

/* Both are collective over the job. The second comes after the back end has stopped, and rank 0
 * prints the summary on standard error. */
void fs_profile_wrap(struct fs_runtime *runtime, const char *wire);
void fs_profile_report(void);

#endif
