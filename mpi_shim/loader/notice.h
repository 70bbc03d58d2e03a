/* Messages from where MPI cannot be called. Each is one line on standard error. */
#ifndef FARSIDE_LOADER_NOTICE_H
#define FARSIDE_LOADER_NOTICE_H

#include <stdarg.h>
#include <stdbool.h>

/* The rank as which the launcher started this process, or 0 if there is no launcher. */
int fs_launcher_rank(void);

static inline bool fs_is_first_process(void) { return fs_launcher_rank() == 0; }

void fs_loader_say(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
/* Only the first process says it. */
void fs_loader_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fs_loader_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
