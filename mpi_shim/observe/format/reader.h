/* Reads the files of format.h back. Nothing in them is trusted. */
#ifndef FARSIDE_OBSERVE_READER_H
#define FARSIDE_OBSERVE_READER_H

#include "mpi_shim/observe/format/format.h"

#include <stdbool.h>
#include <stdio.h>

struct fs_reader {
    /* Takes one rank's figures, which are freed afterwards, and the name of their file. */
    void (*visit)(void *context, const struct fs_profile_header *figures, const char *path);
    void *context;
    FILE *complaints; /* gets a line for each file that is left out, unless it is null */
};

/* Visits the ranks of the newest job that wrote to a folder, in the order of their files' names.
 * Returns how many, or -1 with errno set if the folder cannot be listed. */
int fs_read_profiles(const char *folder, const struct fs_reader *reader);

/* Reads the timeline beside a rank's figures. Returns its events, oldest first, to be freed; or
 * null, with a complaint unless there is no such file. `dropped` were overwritten by later ones. */
struct fs_event *fs_read_timeline(const char *profile_path, const struct fs_profile_header *figures,
                                  int64_t *count, int64_t *dropped, FILE *complaints);

#endif
