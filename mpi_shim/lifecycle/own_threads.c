/* If the process had one thread before MPI started, those that it has gained by then are not the
 * program's. Nor is the progress thread, which may start later. */
#include "mpi_shim/lifecycle/own_threads.h"

#include "mpi_shim/runtime/progress/progress.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_THREADS = 64 };

struct threads {
    int count; /* MOST_THREADS if there may be more */
    pid_t ids[MOST_THREADS];
};

static bool was_alone;
static struct threads of_libraries;

static struct threads other_threads(void)
{
    struct threads found = {0};
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return (struct threads){.count = MOST_THREADS};
    for (const struct dirent *task; found.count < MOST_THREADS && (task = readdir(tasks));) {
        const pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        if (id > 0 && id != gettid() && id != fs_progress_thread_id())
            found.ids[found.count++] = id;
    }
    closedir(tasks);
    return found;
}

void fs_threads_note_before_init(void) { was_alone = other_threads().count == 0; }

void fs_threads_note_after_init(void)
{
    if (was_alone)
        of_libraries = other_threads();
}

bool fs_program_has_other_threads(void)
{
    const struct threads now = other_threads();
    int known = 0;
    for (int i = 0; i < now.count; i++)
        for (int k = 0; k < of_libraries.count; k++)
            known += now.ids[i] == of_libraries.ids[k];
    return now.count == MOST_THREADS || known < now.count;
}
