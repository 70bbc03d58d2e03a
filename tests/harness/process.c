/* Reads this process's use of resources from the kernel. */
#include "tests/harness/process.h"

#include "tests/harness/harness.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct worker {
    pthread_t thread;
    void (*work)(int thread);
    int index;
};

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    worker->work(worker->index);
    return NULL;
}

void run_threads(int count, void (*work)(int thread))
{
    struct worker *workers = test_alloc((size_t)count * sizeof *workers);
    for (int i = 1; i < count; i++) {
        workers[i] = (struct worker){.work = work, .index = i};
        EXPECT_EQ(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
    }
    work(0);
    for (int i = 1; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    free(workers);
}

void sleep_milliseconds(int milliseconds) { usleep(1000U * (unsigned)milliseconds); }

/* Counts the lines that start with `prefix`, and reads the number after the last such start. */
static int scan(const char *path, const char *prefix, long *number)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    char *line = NULL;
    size_t capacity = 0;
    int count = 0;
    while (getline(&line, &capacity, file) > 0) {
        if (strncmp(line, prefix, strlen(prefix)) != 0)
            continue;
        count++;
        if (number)
            *number = strtol(line + strlen(prefix) + 1, NULL, 10);
    }
    free(line);
    fclose(file);
    return count;
}

long proc_bytes(const char *file, const char *field)
{
    char path[64];
    long kib = 0;
    snprintf(path, sizeof path, "/proc/self/%s", file);
    EXPECT_EQ(scan(path, field, &kib), 1);
    return kib * 1024;
}

long status_bytes(const char *field) { return proc_bytes("status", field); }

int count_mappings(void)
{
    int count = scan("/proc/self/maps", "", NULL);
    EXPECT_TRUE(count > 0);
    return count;
}

int count_descriptors(void)
{
    glob_t found;
    EXPECT_EQ(glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found), 0);
    int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

int count_progress_threads(void)
{
    glob_t found;
    EXPECT_EQ(glob("/proc/self/task/*/comm", GLOB_NOSORT, NULL, &found), 0);
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += scan(found.gl_pathv[i], "farside\n", NULL);
    globfree(&found);
    return count;
}
