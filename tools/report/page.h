/* The report as one HTML page, which has no script and loads nothing. */
#ifndef FARSIDE_TOOLS_REPORT_PAGE_H
#define FARSIDE_TOOLS_REPORT_PAGE_H

#include "tools/report/advice.h"
#include "tools/report/heat_map.h"

#include <stdio.h>

void write_page(FILE *out, const struct fs_summary *summary, const struct advice *advice,
                const struct heat_map *map);

#endif
