/* What the MPI programs behind `farside info` and `farside check` share. They hold their own copy
 * of the core, so they start MPI and choose just as the libraries do. */
#ifndef FARSIDE_TOOLS_HELPER_H
#define FARSIDE_TOOLS_HELPER_H

#include <stdio.h>

enum { EXIT_USAGE = 2 };

/* Starts MPI, and prints Farside's release and the MPI library's. Returns the world rank, or
 * exits if the launcher is not that library's. */
int helper_start(void);
/* Farside's and the MPI library's. */
void helper_print_versions(FILE *stream);

#endif
