/* A log for whoever debugs Farside, chosen by FARSIDE_LOG_LEVEL and FARSIDE_LOG_SUBSYSTEMS.
 *
 * When it is off, fs_info and fs_debug cost one comparison and evaluate no argument, and neither is
 * used on the path of a transfer. fs_trace may be, so only a debug build has it. */
#ifndef FARSIDE_RUNTIME_LOG_H
#define FARSIDE_RUNTIME_LOG_H

#include "mpi_shim/runtime/debug.h"
#include "mpi_shim/runtime/settings.h"

void fs_log_line(enum fs_subsystem subsystem, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#define FS_LOG_AT(level, subsystem, ...)                                          \
    do {                                                                          \
        if ((FS_DEBUG || level < FS_LOG_TRACE) && fs_settings.log_level >= level) \
            fs_log_line(FS_SUBSYSTEM_##subsystem, __VA_ARGS__);                   \
    } while (0)

/* Once in a job. */
#define fs_info(...) FS_LOG_AT(FS_LOG_INFO, __VA_ARGS__)
/* For each window, peer or other lasting thing. */
#define fs_debug(...) FS_LOG_AT(FS_LOG_DEBUG, __VA_ARGS__)
/* For each transfer, message or lock. */
#define fs_trace(...) FS_LOG_AT(FS_LOG_TRACE, __VA_ARGS__)

#endif
