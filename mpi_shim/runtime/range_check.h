/* Whether this process's dynamic windows refuse memory that has not been attached. */
#ifndef FARSIDE_RUNTIME_RANGE_CHECK_H
#define FARSIDE_RUNTIME_RANGE_CHECK_H

#include <stdbool.h>

bool fs_range_check_is_on(void);

#endif
