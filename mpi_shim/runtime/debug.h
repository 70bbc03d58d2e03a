/* Assertions of invariants. Only a build configured with --enable-debug evaluates them. */
#ifndef FARSIDE_RUNTIME_DEBUG_H
#define FARSIDE_RUNTIME_DEBUG_H

#include "config.h"

/* Prints the assertion and aborts, so that a debugger or a core dump shows the stack. */
_Noreturn void fs_assertion_failed(const char *condition, const char *file, int line);

#define fs_assert(condition)                                     \
    do {                                                         \
        if (FS_DEBUG && !(condition))                            \
            fs_assertion_failed(#condition, __FILE__, __LINE__); \
    } while (0)

#endif
