/* FS_CACHE_LINE, from configure's --with-cache-line. Words that different ranks write are kept this
 * far apart, so that one rank's stores do not evict the line that another is using. */
#ifndef FARSIDE_RUNTIME_CACHE_LINE_H
#define FARSIDE_RUNTIME_CACHE_LINE_H

#include "config.h"

#define FS_CACHE_ALIGNED _Alignas(FS_CACHE_LINE)

#endif
