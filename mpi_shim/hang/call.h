/* Which of the program's calls a thread is in. */
#ifndef FARSIDE_HANG_CALL_H
#define FARSIDE_HANG_CALL_H

/* The outermost function of MPI's or ARMCI's on the calling thread's stack, or null. */
const char *fs_current_call(void);

#endif
