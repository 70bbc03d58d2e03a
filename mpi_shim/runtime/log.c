/* Writes the lines of the log. */
#include "mpi_shim/runtime/log.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/report.h"

#include <stdarg.h>

void fs_log_line(enum fs_subsystem subsystem, const char *format, ...)
{
    static const char *const names[] = {"job", "memory", "window", "lock", "remote", "wire"};
    if (!(fs_settings.log_subsystems & 1 << subsystem))
        return;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fs_say("%.6f %s: %s", (double)fs_now() / FS_SECOND, names[subsystem], text);
}
