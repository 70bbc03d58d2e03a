/* Reports an assertion that does not hold. */
#include "mpi_shim/runtime/debug.h"

#include "mpi_shim/runtime/report.h"

#include <stdlib.h>

void fs_assertion_failed(const char *condition, const char *file, int line)
{
    fs_say("%s:%d: assertion failed: %s", file, line, condition);
    abort();
}
