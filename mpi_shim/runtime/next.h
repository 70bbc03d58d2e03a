/* Defining MPI's own functions, and reaching the definitions that ours hide. */
#ifndef FARSIDE_RUNTIME_NEXT_H
#define FARSIDE_RUNTIME_NEXT_H

#define FS_PUBLIC __attribute__((visibility("default")))

/* The next definition in link order: another PMPI tool's, or the MPI library's. */
void *fs_next_symbol(const char *name);

/* The same as a function, looked up once for each place that uses it. */
#define FS_NEXT(function)                                                     \
    __extension__({                                                           \
        static __typeof__(&function) _Atomic next_function;                   \
        if (!next_function)                                                   \
            next_function = (__typeof__(&function))fs_next_symbol(#function); \
        (__typeof__(&function))next_function;                                 \
    })

#endif
