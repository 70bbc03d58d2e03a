/* This process's threads, and what the kernel says about it. */
#ifndef FARSIDE_TESTS_PROCESS_H
#define FARSIDE_TESTS_PROCESS_H

/* Runs work(0) on the calling thread, and work(1) and so on beside it. */
void run_threads(int count, void (*work)(int thread));
void sleep_milliseconds(int milliseconds);
/* A field that is given in kB, in a file of /proc/self. */
long proc_bytes(const char *file, const char *field);
/* The same for the file "status", which has "VmRSS" for example. */
long status_bytes(const char *field);
int count_descriptors(void);
int count_mappings(void);
int count_progress_threads(void);

#endif
