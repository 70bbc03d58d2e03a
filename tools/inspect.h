/* What Farside can do for a program, as far as its file tells. */
#ifndef FARSIDE_TOOLS_INSPECT_H
#define FARSIDE_TOOLS_INSPECT_H

/* Why preloading cannot reach the program's MPI calls, with the remedy; or null. */
const char *obstacle_in(const char *path);

/* `farside info PROGRAM`. Returns the exit status, which is 1 if Farside would do nothing. */
int describe_program(const char *name);

#endif
