/* Collects faults from all ranks, and turns a crash or a hang into a verdict. */
#include "tools/check/verdict.h"

#include "mpi_shim/runtime/clock.h"
#include "mpi_shim/runtime/ranks.h"
#include "tools/check/summary.h"

#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank;
static unsigned patience;
static const char *_Atomic subject, *_Atomic step;
static int failing_status, wrong_steps;
static char note[MPI_MAX_ERROR_STRING + 64];

/* Runs in signal handlers, where the heap and stdio's locks may be in any state. */
static _Noreturn void end_job(const char *what, const char *detail)
{
    char line[sizeof note + 256];
    const int length = snprintf(line, sizeof line, "%s: FAILED: %s: rank %d %s%.*s\n", subject,
                                step, rank, what, (int)strcspn(detail, "\n"), detail);
    if (write(STDOUT_FILENO, line, length) == length)
        fs_sleep(200 * FS_MILLISECOND); /* for the launcher to pass it on */
    _Exit(failing_status);
}

static const struct {
    int number;
    const char *name;
} crashes[] = {{SIGSEGV, "SIGSEGV"},
               {SIGBUS, "SIGBUS"},
               {SIGABRT, "SIGABRT"},
               {SIGFPE, "SIGFPE"},
               {SIGILL, "SIGILL"}};
enum { CRASHES = sizeof crashes / sizeof *crashes };

static void on_signal(int number)
{
    for (int i = 0; i < CRASHES; i++)
        if (crashes[i].number == number)
            end_job("crashed with ", crashes[i].name);
    end_job("is still waiting at the time limit", "");
}

static void on_early_exit(void)
{
    if (subject)
        end_job("was made to exit", "");
}

static void on_window_error(MPI_Win *window, int *code, ...)
{
    (void)window;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, text, &length);
    end_job("got an MPI error: ", text);
}

void verdict_guard(unsigned seconds)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* A hang holds up every rank. Rank 0 reports it, and the others do only if it cannot. */
    patience = seconds + (rank == 0 ? 0 : 3);
    static char stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    atexit(on_early_exit);
}

void verdict_guard_window(MPI_Win window)
{
    MPI_Errhandler handler;
    MPI_Win_create_errhandler(on_window_error, &handler);
    MPI_Win_set_errhandler(window, handler);
    MPI_Errhandler_free(&handler);
}

static void handle_signals(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    for (int i = 0; i < CRASHES; i++)
        sigaction(crashes[i].number, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
}

void verdict_begin(const char *name, int status)
{
    /* A library that has the launcher kill the job leaves this as the last line. */
    if (rank == 0)
        printf("\ntesting %s\n", name);
    failing_status = status;
    wrong_steps = 0;
    verdict_step("starting");
    subject = name;
    handle_signals(on_signal);
}

void verdict_step(const char *name)
{
    step = name;
    alarm(patience);
}

void verdict_fault(const char *format, ...)
{
    if (note[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
}

void verdict_agree(void)
{
    const int first = fs_first_rank_where(MPI_COMM_WORLD, note[0]);
    if (first == INT_MAX)
        return;
    MPI_Bcast(note, sizeof note, MPI_CHAR, first, MPI_COMM_WORLD);
    if (rank == 0)
        printf("  %s: rank %d: %.*s\n", step, first, (int)strcspn(note, "\n"), note);
    note[0] = '\0';
    wrong_steps++;
}

bool verdict_end(const char *if_right, const char *if_wrong)
{
    MPI_Barrier(MPI_COMM_WORLD);
    alarm(0);
    handle_signals(SIG_DFL);
    if (rank == 0)
        printf("%s: %s\n", subject, wrong_steps ? if_wrong : if_right);
    summary_add("verdict: %s is %s\n", subject, wrong_steps ? if_wrong : if_right);
    subject = NULL;
    return wrong_steps == 0;
}
