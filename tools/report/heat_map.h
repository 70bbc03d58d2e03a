/* Who talks to whom, in a grid that stays small enough to read however many ranks there are. */
#ifndef FARSIDE_TOOLS_REPORT_HEAT_MAP_H
#define FARSIDE_TOOLS_REPORT_HEAT_MAP_H

#include "mpi_shim/observe/summary/summary.h"

enum { MOST_BANDS = 64 };

/* A band is a run of consecutive ranks. A map starts as zeros. */
struct heat_map {
    int ranks, bands, ranks_per_band;
    struct fs_sum cells[MOST_BANDS][MOST_BANDS]; /* by origin, then by target */
};

void heat_map_add(struct heat_map *map, const struct fs_profile_header *figures);

#endif
