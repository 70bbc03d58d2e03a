/* Reads the call from the stack, so that no call has to spend time on noting its own name. */
#include "mpi_shim/hang/call.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

enum { MOST_FRAMES = 48 };

/* Without the P of the profiling interface. Null for any other function. */
static const char *public_name(const char *symbol)
{
    static const char *const prefixes[] = {"MPI_", "ARMCI_", "ARMCIX_", "armci_"};
    symbol += *symbol == 'P' || *symbol == 'p';
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(symbol, prefixes[i], strlen(prefixes[i])) == 0)
            return symbol;
    return NULL;
}

const char *fs_current_call(void)
{
    void *frames[MOST_FRAMES];
    for (int i = backtrace(frames, MOST_FRAMES) - 1; i >= 0; i--) {
        Dl_info found;
        if (dladdr(frames[i], &found) && found.dli_sname && public_name(found.dli_sname))
            return public_name(found.dli_sname);
    }
    return NULL;
}
