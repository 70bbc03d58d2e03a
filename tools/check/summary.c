/* Keeps the summary's text until the trials have ended. */
#include "tools/check/summary.h"

#include "tools/helper.h"

#include <stdarg.h>
#include <string.h>
#include <sys/utsname.h>

static char text[4096];

void summary_add(const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
}

void summary_print(void)
{
    struct utsname system;
    uname(&system);
    puts("\n----- summary, to paste into a report -----");
    helper_print_versions(stdout);
    printf("system: %s %s on %s\n", system.sysname, system.release, system.machine);
    printf("%s----- end of the summary -----\n", text);
}
