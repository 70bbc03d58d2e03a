/* What the kernel says this process holds. */
#ifndef BENCHMARKS_PROCESS_H
#define BENCHMARKS_PROCESS_H

double process_resident_mebibytes(void);
/* The resident memory that is neither shared nor backed by a file. */
double process_private_mebibytes(void);
double process_mappings(void);
double process_descriptors(void);
double process_threads(void);

#endif
