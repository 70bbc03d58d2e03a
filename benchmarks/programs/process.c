/* Reads this process's use of memory, mappings, files and threads from the kernel. */
#include "benchmarks/programs/process.h"

#include "benchmarks/core/job.h"

#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_file(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        job_abort("cannot read %s: %s", path, strerror(errno));
    return file;
}

static double status_field(const char *name)
{
    FILE *file = open_file("/proc/self/status");
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, name, strlen(name)) == 0;
    fclose(file);
    if (!found)
        job_abort("/proc/self/status has no %s", name);
    return strtod(line + strlen(name), NULL);
}

double process_resident_mebibytes(void) { return status_field("VmRSS:") / 1024; }

double process_private_mebibytes(void) { return status_field("RssAnon:") / 1024; }

double process_threads(void) { return status_field("Threads:"); }

double process_mappings(void)
{
    FILE *file = open_file("/proc/self/maps");
    double lines = 0;
    for (int c; (c = getc(file)) != EOF;)
        lines += c == '\n';
    fclose(file);
    return lines;
}

double process_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        job_abort("cannot read /proc/self/fd: %s", strerror(errno));
    double count = -1; /* the listing's own */
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}
