/* This process's threads, and what the kernel says about it. */
#ifndef FARSIDE_TESTS_PROCESS_H
#define FARSIDE_TESTS_PROCESS_H

/* Runs work(0) on the calling thread, and work(1) and so on beside it. */
void run_threads(int count, void (*work)(int thread));
void sleep_milliseconds(int milliseconds);
/* A field of /proc/self/status that is given in kB, such as "VmRSS". */
long status_bytes(const char *field);
int count_descriptors(void);
int count_mappings(void);
int count_progress_threads(void);

#endif
