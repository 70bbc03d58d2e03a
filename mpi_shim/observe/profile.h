/* FARSIDE_STATS. The profile stands between the APIs and the back end only when it is asked for,
 * so it costs nothing otherwise. */
#ifndef FARSIDE_OBSERVE_PROFILE_H
#define FARSIDE_OBSERVE_PROFILE_H

#include "mpi_shim/window.h"

void fs_profile_wrap(struct fs_runtime *runtime);
/* Collective over the job. Rank 0 prints the sums on standard error. */
void fs_profile_report(void);

#endif
