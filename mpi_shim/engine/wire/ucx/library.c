/* Loads UCX as a guest in the program's process, and collects its complaints. */
#include "mpi_shim/engine/wire/ucx/library.h"

#include "mpi_shim/runtime/log.h"
#include "mpi_shim/runtime/ucx_survey.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>

struct fs_ucx_functions fs_ucx_functions;

static char failure[FS_UCX_FAILURE_BYTES], complaint[FS_UCX_FAILURE_BYTES / 2];

bool fs_ucx_fail(const char *format, ...)
{
    if (failure[0])
        return false;
    char reason[FS_UCX_FAILURE_BYTES / 2 - 32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const bool lacks_descriptors =
        strstr(reason, strerror(EMFILE)) || strstr(complaint, strerror(EMFILE));
    snprintf(failure, sizeof failure, "%s%s%s%s", reason, complaint[0] ? "; UCX says: " : "",
             complaint, lacks_descriptors ? "; raise `ulimit -n`" : "");
    return false;
}

const char *fs_ucx_failure(void) { return failure; }

void fs_ucx_forget_failure(void) { failure[0] = complaint[0] = '\0'; }

/* As it is loaded, UCX installs handlers for the faults and for SIGHUP, and a stack for them. */
static void *load_keeping_signals(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGHUP};
    enum { SIGNALS = sizeof signals / sizeof *signals };
    struct sigaction handlers[SIGNALS];
    stack_t stack;
    for (int i = 0; i < SIGNALS; i++)
        sigaction(signals[i], NULL, &handlers[i]);
    sigaltstack(NULL, &stack);
    void *library = dlopen(FS_UCX_LIBRARY, RTLD_LAZY);
    if (!library)
        library = dlopen(FS_UCX_FOLDER "/" FS_UCX_LIBRARY, RTLD_LAZY);
    for (int i = 0; i < SIGNALS; i++)
        sigaction(signals[i], &handlers[i], NULL);
    sigaltstack(&stack, NULL);
    return library;
}

bool fs_ucx_load(void)
{
    static bool loaded;
    if (loaded)
        return true;
    void *library = load_keeping_signals();
    if (!library)
        return fs_ucx_fail("%s", dlerror());
#define FIND(name)                           \
    if (!(ucx.name = dlsym(library, #name))) \
        return fs_ucx_fail("%s; Farside needs UCX 1.13 or later", dlerror());
    FS_UCX_FUNCTIONS(FIND)
    return loaded = true;
}

unsigned fs_ucx_version(void)
{
    unsigned major, minor, release;
    ucx.ucp_get_version(&major, &minor, &release);
    return 100 * major + minor;
}

/* The first error is the cause, and what follows are its consequences. */
static ucs_log_func_rc_t overhear(const char *file, unsigned line, const char *function,
                                  ucs_log_level_t level, const ucs_log_component_config_t *config,
                                  const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)config;
    if (level != UCS_LOG_LEVEL_ERROR && level != UCS_LOG_LEVEL_WARN)
        return UCS_LOG_FUNC_RC_CONTINUE;
    char text[sizeof complaint];
    vsnprintf(text, sizeof text, format, arguments);
    fs_info(WIRE, "UCX says: %s", text);
    if (level == UCS_LOG_LEVEL_ERROR && !complaint[0])
        snprintf(complaint, sizeof complaint, "%s", text);
    return UCS_LOG_FUNC_RC_STOP;
}

void fs_ucx_hush(bool hushed)
{
    if (hushed)
        ucx.ucs_log_push_handler(overhear);
    else
        ucx.ucs_log_pop_handler();
}
